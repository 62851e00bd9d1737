#!/bin/sh
# Writes a home as a release leaves it: write_state.sh BIN ARCHIVE, where BIN holds that release's stopline and python.
# Run it as root. It works in a mount namespace of its own, so that the stored paths are the same everywhere.
[ "$IN_NAMESPACE" ] || exec unshare -m env -i IN_NAMESPACE=1 HOME=/home/dev PATH="$1:/usr/bin:/bin" sh -e "$0" "$@"
mount -t tmpfs tmpfs /home
mkdir -p ~/proj/src ~/notes ~/.config/stopline/policies; cd ~/proj
echo 'permission: {bash: {"shred *": deny}}' > ~/.config/stopline/config.yaml
printf 'name: careful\ndescription: Asks first.\nlevel: edits\nmode: manual_review\n---\nBe brief.\n' \
    > ~/.config/stopline/policies/careful.md
echo 'permission: {external_directory: {"~/shared/**": allow}}' > .stopline.yaml; stopline trust
echo outside > ~/notes/a.txt
for name in changed replaced deleted moved linked early src/mode; do echo "old $name" > $name; done
ln linked twin; ln -s changed pointer
sleep 0.1

for grant in 'read /home/dev/notes' 'network example.com' 'command make --agent claude'; do
    script -qec "stopline allow $grant --always" /dev/null
done
python -c 'from stopline.approval.recipients import remember; remember("claude", ["ann@example.com"])'
printf '#!/bin/sh\necho once\n' > /home/approve; chmod +x /home/approve
stopline run --approver /home/approve -- sh -ec '
    echo new | tee changed linked early; sed -i s/old/new/ replaced; rm deleted pointer; mv moved src/; chmod +x src/mode
    mkdir -p made/node_modules; echo new > made/file; echo new > ~/notes/a.txt'
stopline undo --yes early
rmdir made/node_modules  # Its time would be that of unpacking.
tar -czf "$2" -C ~ --exclude=cache --exclude=.cache --owner=0 --group=0 --numeric-owner .
