from livefuse.cli import main

main()
