from kibitz.cli import main

main()
