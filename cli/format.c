#include "format.h"

#include <ctype.h>
#include <stdio.h>

static const char *const extensions[] = {
    [FORMAT_NPY] = " npy ",
    [FORMAT_NPZ] = " npz ",
    [FORMAT_RAW] = " bin raw dat data i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64 ",
    [FORMAT_CSV] = " csv ",
    [FORMAT_TSV] = " tsv ",
    [FORMAT_TXT] = " txt text ",
    [FORMAT_JSON] = " json ",
    [FORMAT_FOREIGN] = (" png jpg jpeg gif bmp tif tiff webp avif heic ppm pgm pbm pnm pam pfm exr hdr tga ico svg pdf "
                        "wav flac mp3 ogg mp4 avi mkv mov h5 hdf hdf5 nc mat fits dcm nii nrrd vtk ply stl obj mtx "
                        "pt pth pkl pickle safetensors onnx gguf parquet arrow feather xls xlsx ods sqlite "
                        "jsonl xml html yaml yml toml md cl cu c h py zip gz bz2 xz zst tar tgz 7z ")};

file_format format_of_name(const char *path) {
    const char *name = base_name(path), *dot = strrchr(name, '.');
    char word[16];
    if (!dot || strchr(dot, ' ') || snprintf(word, sizeof word, " %s ", dot + 1) >= (int)sizeof word)
        return FORMAT_UNNAMED;
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (extensions[i] && strcasestr(extensions[i], word)) return (file_format)i;
    /* These end in no format's name: .hidden, step_0.5, mktemp's tmp.Xy12ab34CD, and y.npy.part. */
    bool is_extension = dot != name && isalpha((unsigned char)dot[1]) && strlen(dot + 1) <= 8;
    return is_extension && !strcasestr(name, ".npy.") ? FORMAT_UNKNOWN : FORMAT_UNNAMED;
}

/* UTF-8 with no control characters but spaces. */
static bool is_text(const unsigned char *bytes, size_t size) {
    size_t plain = 0;
    for (size_t i = 0; i < size;) {
        unsigned char c = bytes[i++];
        if (c < 0x80 ? !isprint(c) && !isspace(c) : c < 0xC2 || c > 0xF4) return false;
        plain += c < 0x80;
        for (int more = (c >= 0xC2) + (c >= 0xE0) + (c >= 0xF0); more; more--)
            if (i == size || (bytes[i++] & 0xC0) != 0x80) return false;
    }
    return plain;
}

/* As Windows writes it, with a byte order mark. */
static bool is_wide_text(const unsigned char *bytes, size_t size) {
    if (size < 8 || bytes[0] != 0xFF || bytes[1] != 0xFE) return false;
    for (size_t i = 2; i + 1 < MIN(size, 64); i += 2)
        if (bytes[i + 1] || !is_text(bytes + i, 1)) return false;
    return true;
}

const char *describe_content(const blob *content) {
#define SIGN(text, what)                                                                                               \
    { text, sizeof(text) - 1, what }
    static const struct {
        const char *start;
        size_t length;
        const char *what;
    } signs[] = {SIGN("\x89PNG", "a PNG image"),     SIGN("\xFF\xD8\xFF", "a JPEG image"),
                 SIGN("GIF8", "a GIF image"),        SIGN("II*\0", "a TIFF image"),
                 SIGN("MM\0*", "a TIFF image"),      SIGN("v/1\1", "an EXR image"),
                 SIGN("#?RADIANCE", "an HDR image"), SIGN("RIFF", "a WAV, WebP or AVI file"),
                 SIGN("\x89HDF", "an HDF5 file"),    SIGN("MATLAB ", "a MATLAB file"),
                 SIGN("SIMPLE  =", "a FITS file"),   SIGN("%PDF", "a PDF file"),
                 SIGN("PAR1", "a Parquet file"),     SIGN("PK\3\4", "a zip archive"),
                 SIGN("\x1F\x8B\x08", "a gzip file")};
#undef SIGN
    const unsigned char *bytes = (const unsigned char *)content->bytes;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (content->size > signs[i].length && !memcmp(bytes, signs[i].start, signs[i].length)) return signs[i].what;
    /* These two start with only two letters, so what follows must agree. */
    if (content->size > 14 && !memcmp(bytes, "BM", 2) && !memcmp(bytes + 2, &content->size, 4)) return "a BMP image";
    if (content->size > 8 && *bytes == 'P' && bytes[1] && strchr("4567Ff", bytes[1]) && isspace(bytes[2]) &&
        is_text(bytes, 8))
        return "a Netpbm image";
    return is_text(bytes, content->size) || is_wide_text(bytes, content->size) ? "text" : NULL;
}
