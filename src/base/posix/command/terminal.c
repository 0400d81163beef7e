#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/command.h"
#include "base/os.h"

terminal find_terminal(void) {
    struct stat out;
    const char *kind = os_variable("TERM");
    return (terminal){isatty(STDERR_FILENO), kind && !same_text(kind, "dumb"),
                      isatty(STDOUT_FILENO) || (!fstat(STDOUT_FILENO, &out) && S_ISFIFO(out.st_mode))};
}

bool is_in_foreground(void) {
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground <= 0 || foreground == getpgrp();
}

int terminal_columns(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) || !size.ws_col ? 80 : size.ws_col;
}

void terminal_write(const char *bytes, size_t size) { (void)!write(STDERR_FILENO, bytes, size); }
