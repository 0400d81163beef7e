"""What `yoke run` shows on a terminal. A sim's rate makes each launch outlast the bar's first, quiet half second."""

import fcntl
import os
import pty
import re
import signal
import struct
import subprocess
import termios
import unittest

from test_command import BUILD, InFolder

COLOUR = r"\x1b\[\d+m"
SOURCE = """
kernel void fill(global int *y) { y[get_global_id(0)] = 1; }
kernel void count(global int *y) { atomic_inc(y); }
kernel void say(global int *y) {
    int i = get_global_id(0);
    if (i % 100 == 0) printf("%d,", i / 100);
    if (i % 1000 == 900) printf("\\n"); // by the same item, since a chunk's items print in any order
}
"""


def screen(text):
    """The lines that stay."""
    lines = []
    for line in re.sub(COLOUR, "", text).split("\n"):
        shown = ""
        for part in line.split("\r"):
            shown = part + shown[len(part) :]
        lines.append(shown.rstrip())
    return "\n".join(lines)


def bars(text):
    return re.findall(r"(?:(?<=[\r\n])|^)(?:\[[^\r]*\] )? *\d+%[^\r]*(?=\r(?!\n))", re.sub(COLOUR, "", text))


class Bar(InFolder):
    def watch(self, kernel, *more, devices="sim:rate=6K,sim:rate=2K", columns=80, interrupts=False, status=0, **env):
        (self.folder / "k.cl").write_text(SOURCE)
        args = ["run", "k.cl", kernel, "--global", "10000", "y=zeros:10000", "--devices", devices, "--chunks", "100"]
        env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **env}
        ours, theirs = pty.openpty()
        fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        seen = b""
        with (
            open(ours, "rb", 0) as terminal,
            subprocess.Popen(
                [BUILD / "yoke", *args, *more], cwd=self.folder, env=env, stdout=theirs, stderr=theirs
            ) as p,
        ):
            os.close(theirs)
            try:
                while piece := terminal.read(4096):
                    seen += piece
                    if interrupts and b"%" in piece:
                        p.send_signal(signal.SIGINT)
            except OSError:  # The terminal has closed.
                pass
        self.assertEqual(p.returncode, status, seen)
        self.assertTrue(bars(seen.decode()), seen)
        self.assertLess(max(map(len, bars(seen.decode()))), columns)
        return seen.decode()

    def test_it_shows_each_share_and_leaves_only_the_summary(self):
        for kernel in ("fill", "count"):  # The second one's chunks commit only at the end.
            seen = self.watch(kernel)
            self.assertRegex(seen, COLOUR)
            found = [re.fullmatch(r"\[#+=+\.+\] +\d+%  # sim:0 +(\d+)%  = sim:1 +(\d+)%", bar) for bar in bars(seen)]
            self.assertLessEqual({int(bar[1]) + int(bar[2]) for bar in found if bar}, {99, 100, 101})
            self.assertTrue(any(found), seen)
            self.assertRegex(screen(seen), r"\A10000 items in [\d.]+ ms\n(   50.0%  sim \d: .* down\n){2}\Z")

    def test_plain_and_narrow_terminals(self):
        for options in ({"TERM": "dumb", "columns": 40}, {"NO_COLOR": "1", "columns": 12}):
            self.assertNotIn("\x1b", self.watch("fill", devices="sim:rate=20K,sim:rate=5K", **options))

    def test_repeats_make_one_bar(self):
        seen = self.watch("fill", "--repeat", "20", devices="sim:rate=100K,sim")
        percents = [int(re.search(r"\d+", bar)[0]) for bar in bars(seen)]
        self.assertEqual(percents, sorted(percents))
        # The last frame comes within three repeats of the end. Either device may be ahead in the one that is running.
        self.assertRegex(bars(seen)[-1], r"# sim:0  (4[89]|5[012])%  = sim:1  (4[89]|5[012])%")

    def test_a_failure_or_ctrl_c_leaves_no_bar(self):
        seen = self.watch("fill", devices="sim:rate=5K:lose=50", status=1)
        self.assertRegex(screen(seen), r"\Ayoke: kernel 'fill' .* lost\n\Z")
        self.assertEqual(screen(self.watch("fill", devices="sim:rate=100", interrupts=True, status=-2)), "")

    def test_printf_stays_whole(self):
        lines = ["".join(f"{10 * row + i}," for i in range(10)) for row in range(10)]
        seen = self.watch("say", devices="sim:rate=4K")
        self.assertEqual(screen(seen).splitlines()[:10], lines)

    def test_a_pipe_gets_only_the_summary(self):
        args = ["run", "k.cl", "saxpy", "--global", "9000", "a=1", "x=zeros:9000", "y=zeros:9000"]
        self.call("yoke", *args, YOKE_DEVICES="sim:rate=9K")
        self.assertRegex(self.summary, r"\A9000 items in .*\n.*72.0 kB up.*\n\Z")


if __name__ == "__main__":
    unittest.main()
