# The lines of Node with long-term support, on which check-package tries the installed package too.
export LJPROF_OTHER_NODES=
for major in 24 26; do
  [ -x ".cache/node$major/bin/node" ] ||
    micromamba create -q -y -p "$PWD/.cache/node$major" -c conda-forge "nodejs=$major"
  LJPROF_OTHER_NODES+="$PWD/.cache/node$major/bin:"
done
