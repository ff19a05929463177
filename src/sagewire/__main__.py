from sagewire.cli import main

main()
