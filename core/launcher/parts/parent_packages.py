# Prints a .pth file that lets a virtual environment import this Python's packages. --system-site-packages is not
# enough when this Python is itself in a virtual environment.
#
# Some images have Python 3.5, which has no f-strings.

import sys

directories = [path for path in sys.path if path.endswith("-packages")]

# Python runs a line of a .pth file that starts with "import". addsitedir also reads each directory's own .pth files.
print("import site; list(map(site.addsitedir, " + ascii(directories) + "))")
