from planmend.cli import main

main()
