# Prints the directory into which this Python installs packages.

import sysconfig

print(sysconfig.get_path("purelib"))
