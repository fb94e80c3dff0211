from selfverify.cli import main

main()
