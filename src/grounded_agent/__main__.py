from grounded_agent.cli import main

raise SystemExit(main())
