# Shell functions that get tools and projects with each registry's usual client. They work in $FOLDER.

tools_from_pypi() { python3 -m venv "$1"; "$1/bin/pip" install -q "${@:2}"; }
tools_from_conda() { micromamba create -q -y --no-deps -c conda-forge -p "$@"; }
tools_from_npm() {
    mkdir "$1"; cd "$1"; echo '{"allowScripts": {"bun": true, "pnpm": true}}' > package.json
    npm install --silent "${@:2}"
}

# Each of these leaves one folder, the project, in the current one.
from_pypi() { "$FOLDER/tools/pypi/bin/pip" download -q --no-deps --no-binary "${1%%=*}" "$1"; tar xf ./*.tar.gz; }
from_npm() { npm pack --silent "$1"; tar xf ./*.tgz; }
from_debian() {
    # apt gets lists of its own, so this needs no root.
    local apt=$FOLDER/apt
    local options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=/dev/null
                   -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt")
    if [ ! -e "$apt/updated" ]; then
        mkdir -p "$apt/lists/partial"
        apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' | sort -u > "$apt/sources.list"
        apt-get "${options[@]}" update; touch "$apt/updated"
    fi
    apt-get "${options[@]}" source --only-source --download-only "$1"
    dpkg-source "${@:2}" -x ./*.dsc; rm -rf ./*/debian ./*/.pc
}

# Drops a Node project's scripts, and each development dependency that is not named.
only() {
    node -e 'const project = require("./package.json"), kept = process.argv.slice(1)
        project.devDependencies = Object.fromEntries(kept.map(name => [name, project.devDependencies[name]]))
        delete project.scripts
        fs.writeFileSync("package.json", JSON.stringify(project, null, 2))' "$@"
}
