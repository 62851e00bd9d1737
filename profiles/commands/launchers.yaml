# Programs that start other programs. `wrappers` exec theirs, so they matter only in a line that has not run.
- wrappers: sh bash dash zsh ksh ash
  options: -o= -O= --rcfile= --init-file=
  launches: [{kind: shell}]
  rules:
    - id: unreadable
      action: delete
      reason: Stopline can't tell what this command does
      alternative: split it into simpler commands
      match: [echo 'unclosed, if true; then ls, bash -c 'ls "']
      no_match: ["echo 'closed'", "if true; then ls; fi", "cat <<EOF; ls\ntext\nEOF", exec 3<>notes.txt]

- wrappers: env
  options: -u|--unset= -C|--chdir= -S|--split-string= -a|--argv0=
  launches: [{folder: --chdir, line: --split-string}]

- wrappers: sudo doas
  options: >-
    -u|--user= -g|--group= -C|--close-from= -D|--chdir= -p|--prompt= -R|--chroot= -r|--role= -t|--type=
    -T|--command-timeout= -U|--other-user= -l|--list -e|--edit
  launches: [{folder: --chdir, unless: --list --edit}]

- wrappers: su runuser
  options: -c|--command= -s|--shell= -g|--group= -G|--supp-group= -u|--user=
  launches: [{line: --command}, {skip: 1, line: --command}, {skip: 2, line: --command}]

- wrappers: command builtin
  launches: [{unless: -v -V}]

- wrappers: exec nohup setsid busybox unbuffer chronic cross-env
  options: -a=
  launches: [{}]

- wrappers: time
  options: -f|--format= -o|--output=
  launches: [{}]

- wrappers: nice ionice
  options: -n|--adjustment= -c|--class= --classdata=
  launches: [{}]

- wrappers: stdbuf
  options: -i|--input= -o|--output= -e|--error=
  launches: [{}]

- wrappers: strace ltrace
  options: -e= -o= -p= -s= -u= -E=
  launches: [{}]

- wrappers: sshpass
  options: -p= -f= -d= -P=
  launches: [{}]

- wrappers: timeout taskset chrt
  options: -s|--signal= -k|--kill-after=
  launches: [{skip: 1}]

- wrappers: flock
  options: -w|--wait|--timeout= -E|--conflict-exit-code= -c|--command=
  launches: [{skip: 1, line: --command}]

- wrappers: watch
  options: -n|--interval=
  launches: [{kind: line}]

- wrappers: xargs
  options: >-
    -0|--null -a|--arg-file= -d|--delimiter= -E= -I= -i|--replace=? -L= -l|--max-lines=? -n|--max-args= -P|--max-procs=
    -s|--max-chars=
  launches: [{kind: xargs}]

- wrappers: parallel
  options: >-
    -0|--null -a|--arg-file= -C|--colsep= -d|--delimiter= -I= -j|-P|--jobs= -L= -n|--max-args= -N= -q|--quote
    -S|--sshlogin= --block= --delay= --env= --halt= --joblog= --load= --memfree= --results= --retries= --tagstring=
    --timeout= --tmpdir= --wd|--workdir=
  launches: [{kind: parallel, unless: --dry-run --dryrun}]

- programs: microk8s k3s k0s minikube rancher tsh
  options: -p|--profile=
  launches: [{command: kubectl, program: kubectl}, {command: helm|helm3, program: helm}]

- wrappers: java
  options: -cp|-classpath|--class-path= -p|--module-path= -jar
  launches: [{}]

- wrappers: uv poetry pipenv pdm hatch conda mamba micromamba pixi dotenvx doppler op infisical railway
  options: >-
    --directory= --project= -p|--python= --with= --with-editable= --with-requirements= --env-file= --extra= --group=
    --package= --index= --from= -n|--name= --prefix= -e|--env|--environment= -f= -c|--config=
  launches:
    - {command: run, folder: --directory}
    - {command: tool run, kind: package}

- wrappers: uvx pipx
  options: --from|--spec= --with= -p|--python=
  launches: [{command: run, kind: package}, {kind: package, unless: run}]

- wrappers: dotenv
  options: -e= -f|--file= -v=
  launches: [{command: run}, {unless: run}]

- wrappers: direnv aws-vault
  launches: [{command: exec, skip: 1}]

- programs: npx pnpx bunx npx-cli.js
  options: -p|--package= -c|--call= -w|--workspace= --registry= --cache= --prefix=
  launches: [{kind: package, line: --call}]

- programs: npm npm-cli.js
  options: --package= -c|--call= -w|--workspace= --registry= --cache= --prefix=
  launches: [{command: exec|x, kind: package, line: --call}]

- programs: pnpm yarn bun pnpm.cjs yarn.js
  options: -C|--dir|--cwd= -F|--filter= --package= --include= --exclude= --from= -j|--jobs=
  launches:
    - {command: workspaces foreach, program: yarn}
    - {command: recursive|multi|m, program: pnpm}
    - {command: workspace, skip: 1, program: yarn}
    - {command: exec|dlx|x|run, kind: package, folder: --cwd}
    # Any word that is not one of their own commands names an installed program.
    - kind: package
      folder: --cwd
      unless: >-
        rm|unlink|env|exec|dlx|x|run|workspace|workspaces|recursive|add|install|i|remove|why|test|store|cache|config|global|pm
        patch|patch-remove|pkg|plugin|view|info|search|create|update|up

- wrappers: lerna
  options: --scope= --ignore= --since=? --concurrency=
  launches: [{command: exec, kind: line}]

- programs: bundle bundler composer spring
  options: --gemfile= -d|--working-dir=
  launches: [{command: exec}]

- programs: python pypy
  options: -m= -c|--eval= -W= -X=
  launches: [{kind: interpreter}]

- programs: node
  options: >-
    -e|--eval= -r|--require= --import= --loader|--experimental-loader= -C|--conditions= --env-file= --input-type=
  launches: [{kind: interpreter}]

- programs: ruby
  options: -e|--eval= -I= -r= -C=
  launches: [{kind: interpreter, folder: -C}]

- programs: php
  options: -r|--run|--eval= -d|--define= -c|--php-ini= -S|--server= -t|--docroot=
  launches: [{kind: interpreter}]

- programs: ssh
  options: -B= -b= -c= -D= -E= -e= -F= -I= -i= -J= -L= -l= -m= -O= -o= -P= -p= -Q= -R= -S= -W= -w=
  launches: [{skip: 1, kind: line, remote: true, unless: -G -N -W -s}]

- programs: docker podman nerdctl
  options: >-
    -H|--host= -c|--context= --config= -l|--label|--log-level= -e|--env= --env-file= -u|--user= -w|--workdir=
    -v|--volume= --mount= --volumes-from= --name= --net|--network= -p|--publish= --entrypoint= --platform= -m|--memory=
    --cpus= --add-host= --link= --pull= --restart= -h|--hostname= --gpus= --device= --cap-add= --cap-drop= --tmpfs=
    --security-opt= --shm-size= --ulimit= --detach-keys= -f|--file= --project-name= --project-directory= --profile=
    --index=
  launches:
    - {command: exec, skip: 1, remote: true, folder: --workdir}
    - {command: container|compose exec, skip: 1, remote: true, folder: --workdir}
    - {command: compose run, skip: 1, remote: true, folder: --workdir}
    - {command: run, skip: 1, remote: true, folder: --workdir, mounts: --volume --mount --volumes-from}
    - {command: container run, skip: 1, remote: true, folder: --workdir, mounts: --volume --mount --volumes-from}

- programs: docker-compose podman-compose
  options: >-
    -f|--file= -p|--project-name= --project-directory= --profile= --env-file= -e|--env= -u|--user= -w|--workdir=
    -v|--volume= --name= --entrypoint= --index=
  launches:
    - {command: exec|run, skip: 1, remote: true, folder: --workdir}
    # `docker compose` starts its plugin with the word `compose` still in place.
    - {command: compose exec|run, skip: 1, remote: true, folder: --workdir}

- programs: kubectl oc kubecolor microk8s.kubectl
  options: >-
    -n|--namespace= -c|--container= --context= --kubeconfig= --cluster= --user= -s|--server= --as=
    --pod-running-timeout=
  launches: [{command: exec|rsh, skip: 1, remote: true}]
