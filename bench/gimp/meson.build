executable('copy', 'copy.c', dependencies: gimp)
