zone = "UTC"
