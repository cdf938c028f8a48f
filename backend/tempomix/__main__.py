from tempomix.cli import main

main()
