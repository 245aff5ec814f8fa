"""Users' pictures, videos and streams."""
