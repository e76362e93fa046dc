from hmtop.cli import main

main()
