"""One module for each family of image files. Each gives planes, through that family's own library."""
