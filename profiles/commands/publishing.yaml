# Publishing packages and images, and taking them down.
- programs: npm pnpm yarn bun lerna changeset jsr deno vsce ovsx nx npm-cli.js pnpm.cjs yarn.js
  # -w takes a value in npm and none in pnpm. Left out, it has the word after it tried both ways.
  options: --registry= --workspace= -C|--prefix|--dir|--cwd= -F|--filter= --tag= --access= --otp= -h|--help
  unless: --dry-run ^add ^install ^i ^remove ^run ^exec
  place: packages of {folder}
  rules:
    - id: npm-publish
      command: ["pu[blish]", "dep[recate]", release publish, stage publish|approve]
      target: the package in {folder}
      action: post
      reason: it publishes a package, and a version can't be published twice
      alternative: "`npm pack` or `--dry-run` shows what would go out"
      match: [npm publish, npm publish --access public, npm -w api publish, pnpm -r publish, yarn npm publish,
              bun publish, npx lerna publish, node /usr/lib/node_modules/npm/bin/npm-cli.js publish, npm pub,
              pnpm -w publish, yarn workspace api npm publish, yarn workspaces foreach -Ap npm publish,
              pnpm recursive publish, npx nx release publish,
              npm test && lerna exec -- npm publish, npm stage publish, cd src && lerna exec --loglevel info -- npm publish]
      no_match: [npm publish --dry-run, npm pack, npm install publish, npm view publish, npm help publish, npm test,
                 pnpm -w add publish, yarn workspace api add publish, npm stage list]
    - id: npm-unpublish
      command: ["unp[ublish]|delete-publisher", dist-tag|dist-tags rm|r|del|d|remove]
      action: delete
      reason: it removes a published package or tag, which breaks whatever depends on it
      alternative: "`npm deprecate` warns users and breaks nothing"
      match: [npm unpublish shop@1.0.0 --force, npm unpub shop, npm dist-tag rm shop next,
              npx vsce delete-publisher acme]
      no_match: [npm uninstall shop, npm dist-tag ls]

- programs: yarn yarn.js changeset
  options: --cwd= -h|--help
  rules:
    - id: publish-without-dry-run
      command: publish
      when: --dry-run
      target: the package in {folder}
      place: packages of {folder}
      action: post
      reason: this command has no dry run, so it may publish the package
      alternative: "`npm publish --dry-run` shows what would go out"
      match: [yarn publish --dry-run, npx changeset publish --dry-run]
      no_match: [yarn npm publish --dry-run, npx changeset status]

- programs: npm npm-cli.js pnpm pnpm.cjs
  options: -h|--help
  rules:
    - id: deprecate-without-dry-run
      command: "dep[recate]"
      when: --dry-run
      target: the package in {folder}
      place: packages of {folder}
      action: post
      reason: before version 11.1, npm ignores `--dry-run` here and deprecates the package
      match: [npm deprecate shop old --dry-run]
      no_match: [npm install --dry-run]

- programs: rush
  options: -p|--publish -b|--target-branch= -r|--registry= -n|--npm-auth-token= -t|--tag= -c|--commit= -h|--help
  rules:
    - id: rush-publish
      command: publish
      when: --publish
      unless: --pack
      target: the package in {folder}
      place: packages of {folder}
      action: post
      reason: it publishes a package, and a version can't be published twice
      alternative: without `--publish`, it shows what would go out
      match: [rush publish --apply --publish, rush publish -p --include-all]
      no_match: [rush publish, rush publish --publish --pack --include-all]

- programs: nx
  options: -d|--dry-run -y|--yes -h|--help
  rules:
    - id: nx-release
      command: release
      when: --yes
      unless: --dry-run publish version changelog plan
      target: the package in {folder}
      place: packages of {folder}
      action: post
      reason: it publishes a release
      match: [npx nx release patch --yes]
      no_match: [npx nx release --skip-publish, npx nx release --yes --dry-run]

- programs: semantic-release release-it goreleaser
  options: -d|--dry-run -h|--help -v|--version -f|--config= --skip=
  unless: --dry-run --noop --print --print-tag --print-last-released --print-last-released-tag
  place: packages of {folder}
  rules:
    - id: release-step # Here -v, -d and --changelog have other meanings.
      command: version|publish|continue|announce
      options: -v|--verbose -d|--dist=
      target: the package in {folder}
      action: post
      reason: it publishes a release
      match: [semantic-release -vv version, semantic-release version --changelog, goreleaser publish -d dist]
      no_match: [semantic-release version --print-tag, semantic-release --noop version]
    - id: release-tool
      command: ""
      unless: >-
        --version --snapshot --skip=*publish* --release-version --changelog ^build ^b ^check ^c ^init ^i
        ^healthcheck ^hc ^jsonschema ^schema ^completion ^help ^changelog ^generate-config
      target: the package in {folder}
      action: post
      reason: it publishes a release
      alternative: add `--dry-run`, or `--snapshot` for GoReleaser
      match: [npx semantic-release, npx release-it minor --ci, goreleaser release --clean]
      no_match: [npx semantic-release --dry-run, goreleaser release --snapshot, goreleaser check, release-it --version,
                 goreleaser jsonschema, goreleaser completion bash, release-it -v, goreleaser release --skip publish]

- programs: uv poetry hatch flit pdm maturin
  options: -C|--directory= --project= -h|--help
  unless: --dry-run
  place: packages of {folder}
  rules:
    - id: python-publish
      command: "pub[lish]|upload"
      target: the package in {folder}
      action: post
      reason: it publishes a package, and a version can't be published twice
      alternative: "`--dry-run` checks it without uploading"
      match: [uv publish, uv publish -n, poetry publish --build -n, hatch publish -n, python -m flit publish]
      no_match: [uv build, poetry publish --dry-run, uv add publish]

- programs: cargo dart flutter
  options: -C|--directory= -p|--package= -n|--dry-run -h|--help -F|--features= -m|--manifest-path=
  unless: --dry-run
  place: packages of {folder}
  rules:
    - id: cargo-release
      command: release
      options: -x|--execute
      when: --execute
      unless: --no-publish version replace hook commit tag changes config
      target: the package in {folder}
      action: post
      reason: it publishes a release
      match: [cargo release patch --execute]
      no_match: [cargo release patch, cargo release version minor -x]
    - id: package-publish
      command: [publish, +* publish, pub|workspaces|ws publish, pub lish, packages pub publish]
      target: the package in {folder}
      action: post
      reason: it publishes a package, and a version can't be published twice
      alternative: "`--dry-run` checks it without uploading"
      match: [cargo publish -p core, cargo +stable publish, cargo workspaces publish, dart pub publish,
              cargo publish -Fnative, dart pub lish, flutter packages pub publish]
      no_match: [cargo publish -n, cargo package, cargo test publish]

- programs: twine gem nuget dotnet mix helm pod
  options: -h|--help
  unless: --dry-run
  place: packages of {folder}
  rules:
    - id: package-upload
      command: ["upload|pus[h]|hex.publish", nuget|trunk|repo push]
      action: post
      reason: it publishes a package, and a version can't be published twice
      match: [twine upload dist/shop.whl, python3 -m twine upload dist/shop.whl, uvx twine upload dist/shop.whl,
              gem push shop-1.0.gem, gem pus shop-1.0.gem, dotnet nuget push Shop.nupkg, mix hex.publish,
              pod repo push acme Shop.podspec]
      no_match: [twine check dist/shop.whl, gem build shop.gemspec, dotnet publish -c Release, helm package chart]

- programs: cargo gem nuget dotnet mix pod
  options: -h|--help
  rules:
    - id: package-yank
      command: ["y[ank]|delete|hex.retire", +* yank, nuget|trunk delete]
      unless: --undo --unretire
      action: delete
      reason: it withdraws a published version
      match: [cargo yank --version 1.0.0, gem yank shop -v 1.0, cargo +stable yank --version 1.0.0,
              dotnet nuget delete Shop 1.0.0, mix hex.retire shop 1.0.0 invalid]
      no_match: [cargo yank --undo --version 1.0.0, dotnet nuget remove source old,
                 mix hex.retire shop 1.0.0 --unretire]

- programs: mvn mvnw
  options: -h|--help -D|--define= -P|--activate-profiles= -pl|--projects= -rf|--resume-from= -f|--file= -l|--log-file=
  rules:
    - id: maven-deploy
      command: ""
      when: deploy|release:perform|deploy:deploy*|jib:build
      target: the package in {folder}
      place: packages of {folder}
      action: post
      reason: it publishes a package
      match: [mvn clean deploy, mvn -B deploy, mvn -pl core -am deploy, ./mvnw clean -q deploy]
      no_match: [mvn clean install, mvn -pl deploy install, mvn -P deploy verify]

- programs: gradle gradlew
  options: -h|--help -m|--dry-run -x|--exclude-task= -D= -P= -p|--project-dir= --task= --tests= --group=
  rules:
    - id: java-publish
      command: ""
      when: jib|*:jib|pub[lish]|*:publish|publish*Repository|*:publish*Repository|*publishPlugins|*publishToSonatype|publish*ToMavenCentral|*:publish*ToMavenCentral
      unless: --dry-run
      target: the package in {folder}
      place: packages of {folder}
      action: post
      reason: it publishes a package
      match: [./gradlew publish, ./gradlew build --no-daemon publish, "gradle :core:publishJavaPublicationToMavenRepository"]
      no_match: [gradle help --task publish, gradle -m publish, ./gradlew publishToMavenLocal, ./gradlew build -x publish]

- programs: docker podman nerdctl buildah docker-compose podman-compose depot
  options: -H|--host= -c|--context= --config= -t|--tag= -f|--file= -o|--output= --set= --builder= -p|--project-name=
  unless: --dry-run
  rules:
    - id: image-push
      command: [push, image|manifest|compose push, compose publish, buildx imagetools create]
      unless: localhost:*|localhost/*|127.0.0.1:*
      place: "{1}"
      action: post
      reason: it publishes an image
      alternative: "`docker save` writes it to a file"
      match: ["docker push acme/shop:1.0", podman image push acme/shop]
      no_match: [docker pull acme/shop, "docker push localhost:5000/shop", docker build -t push .]
    - id: image-build-push
      command: [build|bake, buildx|builder|image|compose build|b|bake|f]
      when: --push|--output=*type=registry*|--output=*push=true*|--set=*type=registry*|--set=*push=true*
      unless: --tag=localhost:*|--tag=127.0.0.1:* --print
      place: "{--tag}"
      action: post
      reason: it publishes the image that it builds
      alternative: "`--load` keeps it on this machine"
      match: [docker buildx build --push -t acme/shop ., docker compose build --push, docker-compose build --push,
              docker buildx build -o type=registry -t acme/shop ., "docker build --output type=image,push=true ."]
      no_match: [docker buildx build --load -t acme/shop ., docker compose build, docker build -o type=local .]

- programs: crane oras skopeo pack skaffold buildctl
  options: -h|--help -L|--local
  unless: localhost:*|127.0.0.1:*|docker://localhost:*
  rules:
    - id: image-copy
      command: [push|cp|publish|attach, manifest|blob push, "copy * docker:*"]
      unless: --to-oci-layout
      action: post
      reason: it publishes an image
      match: [crane push shop.tar acme/shop, "skopeo copy oci:shop docker://acme/shop",
              oras manifest push acme/shop manifest.json, oras attach acme/shop notes.txt]
      no_match: [crane pull acme/shop shop.tar, "skopeo copy docker://acme/shop oci:shop",
                 oras cp --to-oci-layout acme/shop shop]
    - id: image-sync
      command: sync
      options: -s|--src= -d|--dest=
      when: --dest=docker
      unless: --dry-run
      action: post
      reason: it publishes images
      match: [skopeo sync --src dir --dest docker images example.invalid/acme]
      no_match: [skopeo sync --src docker --dest dir acme/shop images, skopeo sync -s dir -d docker --dry-run images acme]
    - id: image-build-publish
      command: build
      options: -o|--output=
      when: --publish|--push|--output=*push=true*
      action: post
      reason: it publishes the image that it builds
      match: [pack build acme/shop --publish, skaffold build --push, "buildctl build --output type=image,push=true"]
      no_match: [pack build acme/shop, skaffold build --push=false]
    - id: image-delete
      command: [delete, manifest|blob delete|remove|rm]
      action: delete
      reason: it deletes a published image, or what was deployed from it
      match: ["crane delete acme/shop:1.0", "skopeo delete docker://acme/shop:1.0", "oras manifest rm acme/shop:1.0"]
      no_match: [crane ls acme/shop]

- programs: crane oras
  options: -h|--help -o|--output= -t|--new_tag|--tag=
  unless: localhost:* 127.0.0.1:* --tag=localhost:* --tag=127.0.0.1:* --to-oci-layout --oci-layout
  rules:
    - id: image-change
      command: copy|tag|append|mutate|rebase
      unless: --output
      action: post
      reason: it publishes an image or a tag
      match: [crane copy acme/shop acme/store, "crane tag acme/shop:1.0 latest", crane append -f layer.tar -t acme/shop]
      no_match: ["crane copy acme/shop localhost:5000/shop", crane append -f layer.tar -t acme/shop -o shop.tar]

- programs: ko
  options: -h|--help -L|--local --push=?
  unless: --local --push=false $KO_DOCKER_REPO=ko.local* $KO_DOCKER_REPO=kind.local* $KO_DOCKER_REPO=localhost*
  rules:
    - id: ko-build
      command: build|publish|apply|create|resolve|run
      action: post
      reason: it pushes the images that it builds to a registry
      alternative: add `--local`
      match: [ko build ./cmd/shop, ko create -f config, ko run ./cmd/shop]
      no_match: [ko build -L ./cmd/shop, ko build --push=false ./cmd/shop, KO_DOCKER_REPO=ko.local ko build .]

- programs: ko
  options: -h|--help
  rules:
    - id: ko-delete
      command: delete
      unless: --dry-run
      action: delete
      reason: it deletes objects from a cluster
      match: [ko delete -f config, KO_DOCKER_REPO=ko.local ko delete -f config]
      no_match: [ko delete -h]

- programs: earthly mvn mvnw gradle gradlew
  options: -h|--help -D=
  rules:
    - id: build-pushes-image
      command: ""
      when: --push|--publishImage|-D=spring-boot.build-image.publish=true|-D=quarkus.container-image.push=true
      action: post
      reason: it pushes the image that it builds to a registry
      match: [earthly --push +image, "mvn spring-boot:build-image -Dspring-boot.build-image.publish=true",
              ./gradlew bootBuildImage --publishImage, ./gradlew -Pghcr bootBuildImage --publishImage]
      no_match: [earthly +image, ./gradlew bootBuildImage]
