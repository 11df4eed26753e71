#!/bin/sh
# Removes what smvgen never loads from an installation whose engine is set up.
# Usage: slim.sh VENV ENGINE
set -eu
packages=$("$1/bin/python" -c "import sysconfig; print(sysconfig.get_path('platlib'))")

# It only downloads the engine.
"$1/bin/python" -m pip uninstall --quiet --yes py-rattler
find "$2" -name '*.a' -delete

cd "$packages"
# NumPy's stay, as some of its versions import from them.
find pyarrow scipy sklearn -type d -name tests -prune -exec rm -r {} +
# Arrow's headers, and its clients for remote storage.
rm -rf pyarrow/include pyarrow/*flight* pyarrow/libarrow_azure* pyarrow/libarrow_gcs* pyarrow/libarrow_s3*
