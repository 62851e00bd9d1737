# Docker, Kubernetes and Helm. A named container or an image can be made again; volumes and cluster resources can't.
- programs: docker podman nerdctl docker-compose podman-compose
  options: >-
    -H|--host= -c|--context= --config= -l|--log-level= --file= -p|--project-name= --project-directory= --profile=
    --env-file= --filter= --timeout= --rmi= -v|--volumes -D|--debug -h|--help
  unless: --dry-run
  rules:
    - id: docker-compose-volumes
      gated_for: docker docker-compose
      command: [compose down|rm, down]
      when: --volumes
      target: the volumes of the Compose project in {folder}
      place: compose in {folder}
      action: delete
      reason: it deletes the project's volumes, with the data in them
      alternative: without `-v`, the volumes stay
      match: [docker compose down -v, docker compose -f prod.yml down --volumes --remove-orphans, docker-compose down -v,
              podman compose -p shop down -v]
      no_match: [docker compose down, docker compose up -d, docker compose down --dry-run -v,
                 docker compose run -v down:/x web ls]
    - id: docker-volume
      gated_for: docker docker-compose
      command: [volume rm|remove|prune, system reset, machine rm|reset]
      action: delete
      reason: it deletes volumes, with the data in them
      alternative: copy the data out first
      match: [docker volume rm pgdata, docker volume prune -af, docker --context prod volume rm a b,
              docker volume ls -q | xargs docker volume rm, podman system reset,
              podman machine rm -f, podman machine reset]
      no_match: [docker volume ls, docker volume inspect rm, docker volume create prune, docker volume rm -h]
    - id: docker-with-volumes
      gated_for: docker docker-compose
      command: [rm, container rm|remove]
      when: --volumes
      action: delete
      reason: it deletes volumes, with the data in them
      alternative: leave out `--volumes`
      match: [docker rm -fv db, docker container rm --volumes db]
      no_match: [docker rm -f web, docker run --rm -v data:/data alpine ls]
    - id: podman-kube-volumes
      command: [kube down|play, play kube]
      when: --force
      action: delete
      reason: it deletes the pods' volumes, with the data in them
      alternative: without `--force`, the volumes stay
      match: [podman kube down --force shop.yaml, podman kube play --down --force shop.yaml]
      no_match: [podman kube down shop.yaml, podman kube play shop.yaml]
    - id: docker-swarm
      command: stack|service|secret rm|remove|down
      action: delete
      reason: it deletes services or secrets from a cluster
      match: [docker stack rm shop, docker stack down shop, docker secret rm key]
      no_match: [docker stack ls, docker service logs rm]
    - id: docker-prune
      command: system|container prune
      action: delete
      reason: it deletes every stopped container on the machine, with the files in it
      alternative: "`docker image prune` and `docker builder prune` free only what can be built again"
      match: [docker system prune -a --volumes, docker system prune -f, docker container prune]
      no_match: [docker system df, docker image prune, docker builder prune -f]

- programs: kubectl oc kubecolor microk8s.kubectl
  options: >-
    -n|--namespace= --context= --kubeconfig= --cluster= --user= -s|--server= --as= --token= -f|--filename=
    -k|--kustomize= -l|--selector= -o|--output= -v= --request-timeout= -h|--help
  unless: --dry-run
  place: "cluster {--context} namespace {--namespace}"
  rules:
    - id: kubectl-delete
      command: delete|delete-project
      action: delete
      reason: it deletes resources from a cluster
      alternative: "`--dry-run=client` lists what would go"
      match:
        - kubectl delete namespace prod
        - kubectl -n prod delete pvc --all
        - kubectl --context=prod delete -f deploy.yaml
        - kubectl --cache-dir x delete deployment api
        - kubectl delete pod api --dry-run=none
        - oc delete project shop
        - microk8s kubectl delete namespace prod
        - sudo k3s kubectl delete pvc data
        - minikube kubectl -- delete namespace prod
      no_match:
        - kubectl get pods
        - kubectl -n delete get pods
        - kubectl delete pod api --dry-run=client
        - kubectl auth can-i delete pods
        - kubectl config delete-context old
        - kubectl logs delete-job
        - kubectl delete -h
    - id: kubectl-prune
      command: [apply, replace, drain]
      when: --prune|--force|--delete-emptydir-data
      action: delete
      reason: it deletes resources or their data as it goes
      alternative: "`kubectl diff` shows what would change"
      match: [kubectl apply --prune -f k8s/ --all, kubectl replace --force -f pod.yaml,
              kubectl drain node-1 --delete-emptydir-data]
      no_match: [kubectl apply -f k8s/, kubectl apply --server-side --force-conflicts -f k8s/, kubectl cordon node-1]
    - id: oc-prune
      command: adm prune
      when: --confirm
      action: delete
      reason: it deletes old images, builds or deployments from a cluster
      alternative: without `--confirm`, it lists what would go
      match: [oc adm prune images --confirm]
      no_match: [oc adm prune images]

- programs: helm helm3 helmfile microk8s.helm microk8s.helm3
  options: -n|--namespace= --kube-context= --kubeconfig= -f|--file= -e|--environment= -l|--selector= -h|--help
  rules:
    - id: helm-uninstall
      command: uninstall|delete|del|un|destroy
      unless: --dry-run
      action: delete
      reason: it deletes a release and its resources
      alternative: "`helm rollback` goes back to an earlier revision"
      match: [helm uninstall shop, helm -n prod delete shop, helmfile -e prod destroy]
      no_match: [helm list, helm uninstall shop --dry-run, helm repo remove old, helm plugin uninstall diff]

- programs: kind minikube k3d eksctl
  options: -p|--profile= -h|--help
  rules:
    - id: cluster-delete
      command: [delete, cluster delete|del|rm]
      action: delete
      reason: it deletes a cluster, with its volumes
      match: [kind delete cluster, eksctl delete cluster --name prod, k3d cluster delete dev, k3d cluster rm dev]
      no_match: [kind get clusters, minikube stop, kind delete -h]

- programs: microk8s k0s k0sctl
  options: -h|--help
  rules:
    - id: cluster-reset
      command: reset
      action: delete
      reason: it empties a cluster
      match: [microk8s reset --destroy-storage, k0sctl reset --config k0sctl.yaml]
      no_match: [microk8s status, k0s reset -h]
