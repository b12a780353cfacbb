#!/bin/sh
# Run a command as the owner of the working folder, so that what it writes there is theirs.
# Engines differ in which user that is inside a container, so it is read here and not passed in.
exec setpriv --reuid "$(stat -c %u .)" --regid "$(stat -c %g .)" --clear-groups "$@"
