# Furnishes $HOME like a developer's. Every secret is made up. $TOOLS holds the tools, and $MIRROR is the mirror's address.
cd
mkdir -p code notes dotfiles .ssh .aws .docker .nvm .m2 .gradle .cargo .local/bin .config/{git,go,gh,pip,uv,pypoetry,tox,virtualenv,husky,ccache}
secret=4f9c2a7e1b8d4c6fa3e5d7b9c1a2e4f6

printf '[user]\nname = Dev\nemail = dev@example.invalid\n[include]\npath = ~/dotfiles/aliases\n' > dotfiles/gitconfig
printf '[init]\ndefaultBranch = main\n[core]\nexcludesFile = ~/dotfiles/ignore\n' >> dotfiles/gitconfig
printf '[alias]\nst = status -s\n' > dotfiles/aliases
printf '%s\n' .env .venv .tox .gradle node_modules __pycache__ target build dist '*.egg-info' '*.tgz' '*.o' > dotfiles/ignore
printf 'export NVM_DIR=~/.nvm\n. $NVM_DIR/nvm.sh\nalias ll="ls -l"\nexport TRACKER_TOKEN=%s\n' $secret > dotfiles/bashrc
ln -s dotfiles/gitconfig .gitconfig; ln -s dotfiles/bashrc .bashrc
echo '. ~/.bashrc' > .profile; echo 'nvm() { :; }' > .nvm/nvm.sh; echo ls > .bash_history; echo milk > notes/list.txt
printf 'root = true\n[*]\ncharset = utf-8\n' > .editorconfig
cat > dotfiles/bus.conf <<XML
<busconfig>
  <listen>unix:tmpdir=/tmp</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/></policy>
</busconfig>
XML

ssh-keygen -q -t ed25519 -N '' -f .ssh/id_ed25519
printf 'Host work\n  HostName work.example.invalid\n' > .ssh/config
printf '[default]\naws_access_key_id = AKIAEXAMPLEEXAMPLE00\naws_secret_access_key = %s\n' $secret > .aws/credentials
echo "{\"auths\": {\"images.example.invalid\": {\"auth\": \"$secret\"}}}" > .docker/config.json
printf 'forge.example.invalid:\n  oauth_token: %s\n' $secret > .config/gh/hosts.yml
echo "machine files.example.invalid login dev password $secret" > .netrc; chmod 600 .netrc

printf '[work]\nusername = dev\npassword = %s\n' $secret > .pypirc
printf '[global]\ntimeout = 60\n' > .config/pip/pip.conf
echo 'python-downloads = "never"' > .config/uv/uv.toml; echo 'installer.max-workers = 2' > .config/pypoetry/config.toml
echo '[tox]' > .config/tox/config.ini; printf '[virtualenv]\nno_periodic_update = true\n' > .config/virtualenv/virtualenv.ini
echo 'max_size = 1G' > .config/ccache/ccache.conf; printf '[install]\nexact = true\n' > .bunfig.toml
echo '. ~/.nvm/nvm.sh' > .config/husky/init.sh; echo MAVEN_OPTS=-Xmx1g > .mavenrc; echo '<toolchains/>' > .m2/toolchains.xml
printf 'registry=%s\n//packages.example.invalid/:_authToken=%s\naudit=false\nfund=false\n' "$NPM_REGISTRY" $secret > .npmrc
echo "registry \"$NPM_REGISTRY\"" > .yarnrc
printf 'npmRegistryServer: "%s"\nenableTelemetry: false\n' "$NPM_REGISTRY" > .yarnrc.yml
printf '[source.crates-io]\nreplace-with = "mirror"\n[source.mirror]\nregistry = "sparse+%s/cargo/"\n' "$MIRROR" > .cargo/config.toml
printf '[registries.work]\ntoken = "%s"\n' $secret > .cargo/credentials.toml
printf 'GOPROXY=%s/go\nGOSUMDB=off\nCGO_ENABLED=0\n' "$MIRROR" > .config/go/env
printf 'mirror=%s/maven\nworkPassword=%s\norg.gradle.jvmargs=-XX:TieredStopAtLevel=1\n' "$MIRROR" $secret > .gradle/gradle.properties
cat > .m2/settings.xml <<XML
<settings>
  <servers><server><id>work</id><username>dev</username><password>$secret</password></server></servers>
  <mirrors><mirror><id>mirror</id><mirrorOf>*</mirrorOf><url>$MIRROR/maven</url></mirror></mirrors>
</settings>
XML

ln -s "$TOOLS"/pypi/bin/{uv,poetry,hatch,tox,pipenv,pre-commit,meson} "$TOOLS"/conda/bin/gradle .local/bin
ln -s "$TOOLS"/npm/node_modules/.bin/{yarn,bun} .local/bin
ln -s "$TOOLS"/npm/node_modules/pnpm/bin/pnpm.cjs .local/bin/pnpm
ln -s "$TOOLS"/npm/node_modules/pnpm12/pnpm .local/bin/pnpm12
