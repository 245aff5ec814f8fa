from matting_service.commands.matte import main

main()
