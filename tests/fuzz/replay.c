/* Stands in for libFuzzer: gives a target each file of the folders that are named. */
#include "base/file.h"
#include "fuzz.h"

static void replay(void *count, const char *path) {
    FILE *file = strrchr(path, '/')[1] == '.' ? NULL : fopen(path, "rb");
    if (!file) return;
    REQUIRE(!fseek(file, 0, SEEK_END));
    size_t size = (size_t)ftell(file);
    uint8_t *bytes = malloc(MAX(size, 1)); /* no more, so that ASan sees a read past the end */
    REQUIRE(bytes && !fseek(file, 0, SEEK_SET) && fread(bytes, 1, size, file) == size && !fclose(file));
    fprintf(stderr, "%s\n", path);
    LLVMFuzzerTestOneInput(bytes, size);
    free(bytes);
    ++*(int *)count;
}

int main(int count, char **folders) {
    int replayed = 0;
    for (int i = 1; i < count; i++) folder_each(folders[i], "", replay, &replayed);
    return !replayed;
}
