set -e
echo done > /work/result
