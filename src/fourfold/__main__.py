from fourfold.cli.main import main

main()
