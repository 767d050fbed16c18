import pytest
from support import complete_wires


@pytest.fixture
def server(server):
    server.wire_for = complete_wires.wire_for
    server.script = lambda *answers: setattr(server, "respond", in_order(answers))
    return server


def in_order(answers):
    left = list(answers)
    return lambda request: left.pop(0)
