"""No modules of the package import each other, directly or through others."""

import grimp


def test_there_is_no_import_cycle():
    # The graph has the imports inside functions and under TYPE_CHECKING too.
    graph = grimp.build_graph("grounded_agent", cache_dir=None)
    assert graph.direct_import_exists(importer="grounded_agent", imported="grounded_agent.guard")
    cycles = {
        module: chain
        for module in sorted(graph.modules)
        for imported in graph.find_modules_directly_imported_by(module)
        if (chain := graph.find_shortest_chain(importer=imported, imported=module))
    }
    assert cycles == {}
