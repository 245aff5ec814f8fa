description: the stand-in
