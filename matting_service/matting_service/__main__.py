from matting_service.command import main

main()
