# Without PIE, `name` has one address in the parent's memory and in the new program's.
SPAWNER = r"""
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
char name[] = "old.txt", text[8];
int main(int count, char **words) {
    if (count > 1) {
        strcpy(name, "new.txt");
        return write(1, text, read(open(name, O_RDONLY), text, 8)) < 0;
    }
    if (!vfork()) {
        for (int round = 0; round < 1000; round++) close(open(name, O_RDONLY));
        execl(words[0], words[0], "again", NULL);
    }
    wait(NULL);
}
"""


def test_a_new_program_is_not_read_from_the_memory_that_it_left(box):
    (box.project / "spawner.c").write_text(SPAWNER)
    box.setup("cc -no-pie spawner.c -o spawner; echo old > old.txt; echo new > new.txt")
    assert box.run("./spawner").stdout == "new\n"


def test_a_busy_thread_gets_the_usual_errors_and_its_long_paths(box):
    result = box.python(
        "import ctypes, os\n"
        "libc = ctypes.CDLL(None, use_errno=True)\n"
        "for _ in range(1000): open('notes.txt').close()\n"
        "print(open('./' * 500 + 'notes.txt').read().strip())\n"
        "for address in (8, -8): print(libc.open(ctypes.c_long(address), 0), os.strerror(ctypes.get_errno()))\n"
    )
    assert result.stdout.splitlines() == ["first", "-1 Bad address", "-1 Bad address"]
