from kibitz.cli.boardgamebench import main

main()
