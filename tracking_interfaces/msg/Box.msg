# An upright box. Pixels count from 0 at the image's top-left corner. Zero width means no box.
float32 x       # left edge [px]
float32 y       # top edge [px]
float32 width   # [px]
float32 height  # [px]
