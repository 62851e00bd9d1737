# These apply to devices only. An image file is an ordinary file.
- programs: dd
  rules:
    - id: disk-overwrite
      command: ""
      disk: of=
      action: delete
      reason: it writes over a disk
      alternative: write to an image file
      match:
        - dd if=/dev/zero of=/dev/sdz
        - sudo dd of=/dev/nvme9n1 if=os.iso bs=4M
        - cd /dev && dd if=/dev/urandom of=sdz
        - cat os.iso > /dev/sdz
        - sudo sh -c 'cat os.iso > /dev/mmcblk9'
      no_match:
        - dd if=/dev/zero of=blob count=1
        - dd if=/dev/sdz of=backup.img
        - dd if=notes.txt of=/dev/null
        - dd if=notes.txt of=/dev/stdout
        - echo hi > /dev/stderr
        - ls 2>/dev/null >/dev/tty

- programs: mkfs mkswap mkdosfs mkntfs blkdiscard pvcreate
  rules:
    - id: disk-format
      command: ""
      disk: rest
      action: delete
      reason: it formats a disk, which erases what is on it
      alternative: format an image file
      match: [mkfs.ext4 /dev/sdz1, mkfs -t xfs /dev/sdz, mkfs.vfat -n BOOT /dev/sdz1, mkswap /dev/sdz2,
              blkdiscard /dev/nvme9n1, mkfs.btrfs -f /dev/disk/by-id/usb-stick]
      no_match: [mkfs.ext4 disk.img, mkswap swapfile, mkfs.ext4 --help, man mkfs.ext4]

# Here -n is a dry run. In mkfs.vfat it gives a label.
- programs: mke2fs
  options: -b= -C= -d= -e= -E= -g= -G= -i= -I= -J= -l= -L= -m= -M= -N= -o= -O= -r= -t= -T= -U= -z=
  rules:
    - id: disk-format-ext
      command: ""
      unless: -n
      disk: rest
      action: delete
      reason: it formats a disk, which erases what is on it
      alternative: format an image file
      match: [mke2fs -t ext4 /dev/sdz1, mke2fs -Lmain /dev/sdz1]
      no_match: [mke2fs -n /dev/sdz1, mke2fs disk.img]

- programs: wipefs
  options: -a|--all -o|--offset= -n|--no-act -t|--types= -O|--output=
  rules:
    - id: disk-wipe-signatures
      command: ""
      when: --all|--offset
      unless: --no-act
      disk: rest
      action: delete
      reason: it erases a disk's file system and partition signatures
      alternative: "`wipefs --no-act` shows what would go"
      match: [wipefs -a /dev/sdz, wipefs --offset 0x438 /dev/sdz1]
      no_match: [wipefs /dev/sdz, wipefs -an /dev/sdz, wipefs -a disk.img]

- programs: shred
  rules:
    - id: disk-shred
      command: ""
      disk: rest
      action: delete
      reason: it writes over a disk
      match: [shred -vn 1 /dev/sdz]
      no_match: [shred --random-source=/dev/urandom build/app.o]

- wrappers: tee cp
  rules:
    - id: disk-copy
      command: ""
      disk: last
      when: /dev/*
      action: delete
      reason: it writes over a disk
      match: [cp os.iso /dev/sdz, cat os.iso | sudo tee /dev/sdz]
      no_match: [cp /dev/sdz backup.img, ls | tee /dev/stderr, cp notes.txt "$DESTINATION"]

- programs: sgdisk
  options: >-
    -Z|--zap-all -z|--zap -o|--clear -d|--delete= -P|--pretend -n|--new= -t|--typecode= -c|--change-name=
    -l|--load-backup= -R|--replicate= -b|--backup=
  rules:
    - id: disk-zap
      command: ""
      when: --zap-all|--zap|--clear|--delete|--load-backup|--replicate
      unless: --pretend
      disk: --replicate|rest
      action: delete
      reason: it erases partitions
      alternative: "`sgdisk --backup FILE` saves the table first"
      match: [sgdisk --zap-all /dev/sdz, sgdisk -d 2 /dev/sdz, sgdisk -l table.bin /dev/sdz,
              sgdisk -R /dev/sdz disk.img]
      no_match: [sgdisk -p /dev/sdz, sgdisk -Z disk.img]

- programs: sfdisk
  options: >-
    -l|--list -d|--dump -J|--json -n|--no-act -s|--show-size -F|--list-free -V|--verify -g|--show-geometry -N=
    -X|--label= -Y|--label-nested= -w|--wipe= -W|--wipe-partitions= -O|--backup-file= -o|--output= -u|--unit=
  rules:
    - id: disk-partition
      command: ""
      unless: --list --dump --json --no-act --show-size --list-free --verify --show-geometry --backup-pt-sectors
      disk: rest
      action: delete
      reason: it rewrites a disk's partition table
      alternative: "`sfdisk --dump` saves the table first"
      match: [sfdisk --delete /dev/sdz, sfdisk -Xdos /dev/sdz]
      no_match: [sfdisk -n --delete /dev/sdz, sfdisk --dump /dev/sdz, sfdisk disk.img, sfdisk -g /dev/sdz,
                 sfdisk --backup-pt-sectors /dev/sdz]

- programs: fdisk gdisk cfdisk
  options: -l|--list -x|--list-details -s|--getsz -r|--read-only -t|--type= -w|--wipe= -W|--wipe-partitions=
  rules:
    - id: disk-partition-editor
      command: ""
      unless: --list --list-details --getsz --read-only
      disk: rest
      action: delete
      reason: it rewrites a disk's partition table
      alternative: "`sfdisk --dump` saves the table first"
      match: [fdisk /dev/sdz, fdisk -n /dev/sdz, fdisk -walways /dev/sdz]
      no_match: [fdisk -l /dev/sdz, fdisk disk.img]

- programs: parted
  rules:
    - id: disk-parted
      command: ""
      when: "mkl[abel]|mkt[able]|rm"
      disk: rest
      action: delete
      reason: it erases partitions
      match: [parted -s /dev/sdz mklabel gpt, parted /dev/sdz rm 1, parted -s /dev/sdz mkl gpt]
      no_match: [parted /dev/sdz print, parted -s disk.img mklabel gpt]

- programs: cryptsetup nvme
  rules:
    - id: disk-erase
      command: luksFormat|luksErase|erase|format|sanitize|sanitize-ns|delete-ns|write-zeroes
      disk: rest
      action: delete
      reason: it makes everything on a disk unreadable
      match: [cryptsetup luksFormat /dev/sdz1, nvme format /dev/nvme9n1, nvme delete-ns /dev/nvme9 -n 1,
              nvme write-zeroes /dev/nvme9n1]
      no_match: [cryptsetup luksDump /dev/sdz1, nvme smart-log /dev/nvme9]

- programs: lvremove vgremove pvremove
  rules:
    - id: disk-remove-volume
      command: "*"
      unless: -t --test
      action: delete
      reason: it removes a volume with its data
      match: [lvremove -f vg0/data]
      no_match: [lvremove --test vg0/data]

- programs: zfs zpool btrfs
  rules:
    - id: disk-destroy-dataset
      command: [destroy|rollback|labelclear, "su[bvolume] d[elete]"]
      unless: -n
      action: delete
      reason: it destroys a pool, a dataset, a snapshot or the changes since one
      match: [zfs destroy -r tank/data, zpool destroy tank, btrfs subvolume delete /mnt/data, btrfs sub del /mnt/data,
              zfs rollback -r tank/data@monday, zpool labelclear -f /dev/sdz]
      no_match: [zfs destroy -nv tank/data, zfs list, btrfs subvolume list /mnt]
