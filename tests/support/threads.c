#include <dirent.h>

#include "support.h"

int thread_count(void) {
    DIR *threads = opendir("/proc/self/task");
    int count = -2;
    while (threads && readdir(threads)) count++;
    if (threads) closedir(threads);
    return count;
}
