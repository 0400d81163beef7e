/* Yoke runs one kernel launch on all of a machine's GPUs and its CPU at once.
 *
 *     yoke_context *devices = yoke_open(NULL);
 *     yoke_program *program = yoke_compile(devices, source, NULL);
 *     if (YOKE_RUN(program, "saxpy", n, 2.0f, yoke_host(x, n), yoke_host(y, n)))
 *         fprintf(stderr, "%s\n", yoke_error());
 *     yoke_close(devices);
 *
 * Unless a function says otherwise:
 * - Any thread may call it, also on a handle that other threads use. Release a handle only after their calls return.
 * - It does not wait for a device, and keeps no pointer to its arguments.
 * - A callback may call it. docs/concurrency.md lists the few waits that are refused there.
 * - If it fails, it returns a status or NULL, and leaves a message for yoke_error(). A NULL handle fails the next call
 *   too and keeps that message, so one check can serve several calls.
 *
 * Option structs start with their size, only grow at the end, and treat zero as the default; `reserved` stays zero.
 * Structs that Yoke hands out by pointer also grow at the end, and so do enums. A name that ends in _ is not for use.
 */
#ifndef YOKE_H
#define YOKE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef _WIN32
#define YOKE_EXPORT __attribute__((visibility("default")))
#elif defined YOKE_BUILDING
#define YOKE_EXPORT __declspec(dllexport)
#else
#define YOKE_EXPORT __declspec(dllimport)
#endif

typedef struct yoke_context yoke_context;
typedef struct yoke_program yoke_program;
typedef struct yoke_event yoke_event;
typedef struct yoke_array yoke_array;

/* ---- Errors ---- */

typedef enum yoke_status {
    YOKE_OK = 0,
    YOKE_ERROR_ARGUMENT,  /* the call is wrong; no array was touched */
    YOKE_ERROR_NO_DEVICE, /* no device matches, or none can run this kernel */
    YOKE_ERROR_FILE,
    YOKE_ERROR_COMPILE,
    YOKE_ERROR_BOUNDS, /* the kernel would write outside an array; nothing ran */
    YOKE_ERROR_MEMORY,
    YOKE_ERROR_DEVICE,
    YOKE_ERROR_CANCELLED,
    YOKE_ERROR_FORKED, /* drivers do not survive fork() */
    YOKE_ERROR_KERNEL, /* it faulted on a device, as with a wild pointer, so no other device tried it */
    YOKE_ERROR_TIME    /* the launch's time limit */
} yoke_status;

/* This thread's latest failure. The text is valid until its next one. */
YOKE_EXPORT const char *yoke_error(void);
YOKE_EXPORT yoke_status yoke_error_status(void);

/* Of the library that is loaded, as "major.minor.patch". */
YOKE_EXPORT const char *yoke_version(void);

/* ---- Devices ---- */

typedef enum yoke_device_kind { YOKE_GPU = 1, YOKE_CPU, YOKE_ACCELERATOR, YOKE_SIM } yoke_device_kind;

typedef struct yoke_device_info {
    const char *id; /* a selector term that picks this device, such as "opencl:0" */
    const char *name;
    const char *vendor;
    const char *driver;
    uint64_t memory;             /* bytes */
    uint32_t kind;               /* yoke_device_kind */
    uint32_t units;              /* cores or multiprocessors */
    uint32_t fp64;               /* has double precision */
    uint32_t shares_host_memory; /* works in place on the caller's arrays */
    uint64_t largest_buffer;     /* bytes that it can hold of one array at a time */
    uint64_t local_bytes;        /* of one group; a kernel may allow less of these three (yoke_kernel_limits) */
    uint64_t group_items;
    uint64_t group_extent[3];
} yoke_device_info;

/* Opens the devices that a selector names, such as "gpu", "all,-cpu" or "sim:rate=40M,sim" (docs/devices.md). NULL
 * means $YOKE_DEVICES, or else "all". A GPU starts when the work would pay for that, or at yoke_program_build(). */
YOKE_EXPORT yoke_context *yoke_open(const char *selector);

/* Opens a list of the caller's own, in its order. Each entry comes from yoke_device_at() of a context that is open. */
YOKE_EXPORT yoke_context *yoke_open_devices(const yoke_device_info *const *devices, uint32_t count);

/* Cancels the context's launches, waits for them to stop, and releases its programs, arrays and page-locked memory.
 * Events stay valid until they are released. NULL is fine. */
YOKE_EXPORT void yoke_close(yoke_context *context);

/* Blocks until all that has been started in the context has ended. Gives the first failure among those that nobody has
 * waited for, also if its event has been released. */
YOKE_EXPORT yoke_status yoke_finish(yoke_context *context);

/* The list never changes, even if a device is lost. An entry is valid until the context closes. NULL has none. */
YOKE_EXPORT uint32_t yoke_device_count(const yoke_context *context);
YOKE_EXPORT const yoke_device_info *yoke_device_at(const yoke_context *context, uint32_t index);

/* Why drivers or devices on this machine cannot be used, one to a line; empty when there is nothing to tell.
 * Loads the drivers; blocks. The text lasts as long as the process. */
YOKE_EXPORT const char *yoke_driver_notes(void);

/* Starts every device now, with its staging memory, so that later calls need not. Blocks. Fails only if none starts. */
YOKE_EXPORT yoke_status yoke_start_devices(yoke_context *context);

/* Called once for each device that is lost, before the call that found it out ends, and perhaps on another thread. It
 * must not wait for that call. The context goes on without the device (docs/failures.md). NULL removes the callback. */
typedef void (*yoke_lost_fn)(void *user, uint32_t device, const char *why);
YOKE_EXPORT yoke_status yoke_on_device_lost(yoke_context *context, yoke_lost_fn callback, void *user);

typedef enum yoke_api { YOKE_API_NONE = 0, YOKE_API_CUDA, YOKE_API_OPENCL } yoke_api;

typedef struct yoke_handles {
    uint32_t size;
    uint32_t api;    /* yoke_api; with none, the rest is zero */
    uint64_t device; /* CUdevice or cl_device_id */
    void *context;   /* CUcontext (the primary one, unless the device is a part) or cl_context */
    void *queue;     /* a CUstream or cl_command_queue that no launch uses */
} yoke_handles;

/* Fills *handles, whose size the caller sets. They are Yoke's, and valid until the context closes. Starts the device;
 * blocks. */
YOKE_EXPORT yoke_status yoke_device_handles(yoke_context *context, uint32_t index, yoke_handles *handles);

typedef struct yoke_traffic {
    uint32_t size;
    uint32_t reserved;
    uint64_t bytes_up, bytes_down;
} yoke_traffic;

/* Fills *traffic, whose size the caller sets, with all that has moved to a device and from it for the context's
 * commands that have ended: launches, transfers and views. */
YOKE_EXPORT yoke_status yoke_device_traffic(yoke_context *context, uint32_t index, yoke_traffic *traffic);

/* Page-locked memory, which the context's first discrete GPU reads and writes with no staging copy. Slow to allocate,
 * so use it for arrays that are reused. Aligned for every OpenCL type, and not cleared. Starts that GPU; blocks. */
YOKE_EXPORT void *yoke_locked_alloc(yoke_context *context, uint64_t bytes);

/* No launch may still use the memory. NULL is fine. */
YOKE_EXPORT void yoke_locked_free(yoke_context *context, void *memory);

/* ---- Speeds ---- */

/* Zero where a figure does not apply. docs/measuring.md has the method. */
typedef struct yoke_speeds {
    uint32_t size;
    uint32_t reserved;
    double single_flops, double_flops;   /* operations a second; a multiply-add is two */
    double memory_bandwidth;             /* bytes a second that a kernel reads from the device's memory */
    double up_bandwidth, down_bandwidth; /* bytes a second to a discrete device and from it, page-locked */
    double launch_seconds;               /* a whole yoke_run() of an empty kernel */
    double queued_seconds;               /* from queueing a kernel to its start, as an OpenCL driver reports it */
} yoke_speeds;

/* Fills *speeds, whose size the caller sets. Blocks for a second or two, and replaces this thread's last report. Other
 * work on the machine lowers the figures. */
YOKE_EXPORT yoke_status yoke_device_measure(yoke_context *context, uint32_t index, yoke_speeds *speeds);

typedef enum yoke_figure {
    YOKE_BY_SINGLE_FLOPS = 1,
    YOKE_BY_DOUBLE_FLOPS,
    YOKE_BY_MEMORY, /* its bandwidth */
    YOKE_BY_LINK,   /* up and down; a device that shares host memory is best */
    YOKE_BY_LATENCY /* of a launch */
} yoke_figure;

/* Measures one yoke_figure as above, and fills `ranked` with all yoke_device_count() entries, best first, ready for
 * yoke_open_devices(). A device that is lost or cannot run the kernels comes last; if all do, the call fails. */
YOKE_EXPORT yoke_status yoke_device_rank(yoke_context *context, uint32_t figure, const yoke_device_info **ranked);

/* ---- Programs ---- */

typedef enum yoke_math {
    YOKE_MATH_DEFAULT = 0, /* division and sqrt correctly rounded; a*b+c may be contracted */
    YOKE_MATH_STRICT,      /* no contraction either */
    YOKE_MATH_FAST         /* everything relaxed */
} yoke_math;

/* A kernel in any format but OpenCL C runs whole, on one device that takes the format. */
typedef enum yoke_format {
    YOKE_FORMAT_AUTO = 0, /* by the first bytes, or by a name that ends in .ptx or .cu; else OpenCL C */
    YOKE_FORMAT_OPENCL_C,
    YOKE_FORMAT_SPIRV,
    YOKE_FORMAT_PTX,
    YOKE_FORMAT_CUBIN,
    YOKE_FORMAT_CUDA_C
} yoke_format;

typedef struct yoke_compile_options {
    uint32_t size;
    uint32_t math;                   /* yoke_math */
    const char *name;                /* what messages call a source string */
    const char *const *defines;      /* "NAME" or "NAME=VALUE"; ends with NULL */
    const char *const *include_dirs; /* ends with NULL */
    const char *opencl_options;      /* as for clBuildProgram: -D, -I, -cl-... */
    uint32_t format;                 /* yoke_format */
    uint32_t reserved;
} yoke_compile_options;

#define YOKE_COMPILE_OPTIONS(...) (&(yoke_compile_options){.size = sizeof(yoke_compile_options), __VA_ARGS__})

/* Reads and checks OpenCL C. Errors come as file:line:column. Devices build their code when a launch first needs it.
 * options may be NULL. The program is the context's, and goes with it. Blocks only for code that a driver must read. */
YOKE_EXPORT yoke_program *yoke_compile(yoke_context *context, const char *source, const yoke_compile_options *options);
YOKE_EXPORT yoke_program *yoke_compile_file(yoke_context *context, const char *path,
                                            const yoke_compile_options *options);
YOKE_EXPORT yoke_program *yoke_compile_bytes(yoke_context *context, const void *code, uint64_t bytes,
                                             const yoke_compile_options *options);

/* Separate compilation. A unit is OpenCL C that needs no file and no macro, and yoke_compile() takes it as source. */

typedef struct yoke_header {
    const char *name, *text;
} yoke_header;

/* Makes a unit, with the macros that all the context's devices have. #include finds `headers` before any file; the list
 * ends with a NULL name, and may be NULL. */
YOKE_EXPORT char *yoke_preprocess(yoke_context *context, const char *source, const yoke_header *headers,
                                  const yoke_compile_options *options);

/* Checks units, and joins them into one. What is static or inline stays each one's own. Functions may still be
 * undefined. */
YOKE_EXPORT char *yoke_link(const char *const *units, uint32_t count);

/* NULL is fine. */
YOKE_EXPORT void yoke_unit_free(char *unit);

/* What is odd in its options and source, a line for each thing; or NULL. Valid until the program is released. */
YOKE_EXPORT const char *yoke_program_warnings(const yoke_program *program);

/* Starts every device and builds all the program's kernels on it now, so that the first launch finds them all ready.
 * Blocks. Fails only if no device can build it. */
YOKE_EXPORT yoke_status yoke_program_build(yoke_program *program);

/* Launches in flight finish first. NULL is fine. */
YOKE_EXPORT void yoke_program_release(yoke_program *program);

typedef enum yoke_type {
    YOKE_BYTES = 0, /* untyped memory, which suits any pointer parameter */
    YOKE_I8,
    YOKE_U8,
    YOKE_I16,
    YOKE_U16,
    YOKE_I32,
    YOKE_U32,
    YOKE_I64,
    YOKE_U64,
    YOKE_F16,
    YOKE_F32,
    YOKE_F64,
    YOKE_STRUCT
} yoke_type;

typedef enum yoke_param_kind {
    YOKE_PARAM_VALUE = 1,
    YOKE_PARAM_GLOBAL,
    YOKE_PARAM_CONSTANT,
    YOKE_PARAM_LOCAL,
    YOKE_PARAM_IMAGE,
    YOKE_PARAM_SAMPLER,
    YOKE_PARAM_ANY /* 8 bytes in code that does not say whether they are a pointer */
} yoke_param_kind;

typedef struct yoke_member_info {
    const char *name; /* empty for an anonymous struct or union */
    uint64_t offset, bytes;
    uint64_t count;                        /* of `type`: over 1 in an array or a vector, where three lanes take four */
    uint32_t type;                         /* yoke_type; YOKE_BYTES for a pointer */
    const struct yoke_struct_info *layout; /* of a YOKE_STRUCT; else NULL */
} yoke_member_info;

typedef struct yoke_struct_info {
    const yoke_member_info *const *members;
    uint32_t member_count, is_union;
} yoke_struct_info;

typedef struct yoke_param_info {
    const char *name;
    const char *type_name; /* of the value, or of one element */
    uint64_t element_size; /* bytes; 0 when it is not known */
    uint32_t kind;         /* yoke_param_kind */
    uint32_t type;         /* yoke_type of the value, the element, or a vector's lane */
    uint32_t lanes;        /* 1 unless it is a vector */
    uint32_t is_const;
    uint32_t is_volatile, is_restrict;
    const char *spelling;           /* of its type in the source, with no qualifier: "real*"; NULL in other formats */
    const yoke_struct_info *layout; /* of a YOKE_STRUCT, where Yoke has read its members; else NULL */
    uint32_t is_read_write;         /* an image that is declared so */
} yoke_param_info;

typedef struct yoke_kernel_info {
    const char *name;
    const yoke_param_info *const *params;
    uint32_t param_count;
    uint32_t observes_groups;   /* its result may depend on the local size */
    uint64_t required_local[3]; /* from reqd_work_group_size, or zeros */
    const char *attributes;     /* that one and the two hints, as the source has them; NULL if there are none */
    uint32_t may_print;
} yoke_kernel_info;

/* Signatures, in the order of the source. They are valid until the program is released. */
YOKE_EXPORT uint32_t yoke_kernel_count(const yoke_program *program);
YOKE_EXPORT const yoke_kernel_info *yoke_kernel_at(const yoke_program *program, uint32_t index);
YOKE_EXPORT const yoke_kernel_info *yoke_kernel_find(const yoke_program *program, const char *name);

/* Starts building a kernel on the strongest device, and returns at once. Launches that must compile wait their turn. */
YOKE_EXPORT yoke_status yoke_kernel_prepare(yoke_program *program, const char *kernel);

typedef struct yoke_group_limits {
    uint32_t size;
    uint32_t multiple;   /* of the group size that runs best */
    uint64_t items;      /* in one group, at most */
    uint64_t extent[3];  /* in each dimension, at most */
    uint64_t local_free; /* bytes left for `local` arguments */
    uint64_t local_used; /* by the kernel's own variables */
} yoke_group_limits;

#define YOKE_ALL_DEVICES UINT32_MAX

/* Fills *limits, whose size the caller sets, for one device or for what suits all. Builds the program there; blocks. */
YOKE_EXPORT yoke_status yoke_kernel_limits(yoke_program *program, const char *kernel, uint32_t device,
                                           yoke_group_limits *limits);

/* ---- Arguments ---- */

typedef enum yoke_arg_kind {
    YOKE_ARG_INT = 1,
    YOKE_ARG_UINT,
    YOKE_ARG_REAL,
    YOKE_ARG_VALUE,      /* a struct or vector, by value */
    YOKE_ARG_HOST,       /* an array in the caller's memory */
    YOKE_ARG_HOST_CONST, /* the same, which the kernel must not write */
    YOKE_ARG_LOCAL,
    YOKE_ARG_IMAGE,
    YOKE_ARG_SAMPLER,
    YOKE_ARG_DEVICE, /* an array in CUDA memory that the caller owns */
    YOKE_ARG_KEPT,
    YOKE_ARG_STAGE_INPUT,
    YOKE_ARG_STAGE_OUTPUT,
    YOKE_ARG_LENGTH
} yoke_arg_kind;

/* Make these with the yoke_arg_ functions, which check nothing: the launch does. yoke_sugar.h has short forms. This
 * struct never grows. */
typedef struct yoke_arg {
    uint32_t kind; /* yoke_arg_kind */
    uint32_t type; /* yoke_type of an array's elements */
    uint64_t count;
    uint64_t element_size;
    union {
        int64_t i;
        uint64_t u;
        double real;
        const void *data;
    } as;
} yoke_arg;

/* A number converts to its parameter's type as in C, and is refused where it does not fit. */
YOKE_EXPORT yoke_arg yoke_arg_int(int64_t value);
YOKE_EXPORT yoke_arg yoke_arg_uint(uint64_t value);
YOKE_EXPORT yoke_arg yoke_arg_real(double value);

/* A struct or vector by value. The launch copies it as it starts. */
YOKE_EXPORT yoke_arg yoke_arg_value(const void *value, uint64_t bytes);

/* An array, which is the caller's again when the launch ends. Arrays may overlap, and need no alignment. */
YOKE_EXPORT yoke_arg yoke_arg_host(void *data, uint64_t count, yoke_type type, uint64_t element_size);
YOKE_EXPORT yoke_arg yoke_arg_host_const(const void *data, uint64_t count, yoke_type type, uint64_t element_size);

/* An array in a card's memory, from cudaMalloc or the like in the primary context. The launch runs on that card, in
 * place, after the work in the default stream. Work in other streams must have ended. */
YOKE_EXPORT yoke_arg yoke_arg_device(void *data, uint64_t count, yoke_type type, uint64_t element_size);

/* A number: how many of its parameter's elements the array has that is argument `index`, counted from 0. */
YOKE_EXPORT yoke_arg yoke_arg_length(uint32_t index);

/* Group-local memory for `count` elements of the parameter's type. */
YOKE_EXPORT yoke_arg yoke_arg_local(uint64_t count);

/* An array that Yoke keeps, of the launch's own context. It is out of date once the array is resized. */
YOKE_EXPORT yoke_arg yoke_arg_kept(yoke_array *array);

/* What a pixel's channels are, as they lie in memory. */
typedef enum yoke_channel_order {
    YOKE_ORDER_RGBA = 0, /* as many of those as it has */
    YOKE_ORDER_BGRA,
    YOKE_ORDER_ARGB,
    YOKE_ORDER_RA,
    YOKE_ORDER_A,
    YOKE_ORDER_INTENSITY, /* one value for all four */
    YOKE_ORDER_LUMINANCE  /* one for red, green and blue */
} yoke_channel_order;

/* Pixels row after row, in the caller's memory or in a kept array. An array of images has its layers as its last size.
 */
typedef struct yoke_image {
    uint32_t size;
    uint32_t type;       /* yoke_type of a channel: 8 to 32 bits */
    uint32_t channels;   /* 1, 2 or 4 */
    uint32_t normalized; /* the kernel sees 8- and 16-bit integers as reals */
    uint64_t width;
    uint64_t height; /* 0 for a 1-D image */
    uint64_t depth;  /* 0 for a 2-D one too */
    void *pixels;
    yoke_array *array;               /* in place of `pixels` */
    uint64_t row_pitch, slice_pitch; /* bytes from one to the next, in whole pixels and whole rows; 0: no gaps */
    uint32_t order;                  /* yoke_channel_order */
    uint32_t reserved;
} yoke_image;

#define YOKE_IMAGE(...) (&(yoke_image){.size = sizeof(yoke_image), __VA_ARGS__})

/* The launch copies the description as it starts. */
YOKE_EXPORT yoke_arg yoke_arg_image(const yoke_image *image);

typedef enum yoke_sampling {
    YOKE_ADDRESS_NONE = 0, /* one of these five... */
    YOKE_ADDRESS_CLAMP_TO_EDGE,
    YOKE_ADDRESS_CLAMP,
    YOKE_ADDRESS_REPEAT,
    YOKE_ADDRESS_MIRRORED_REPEAT,
    YOKE_FILTER_LINEAR = 8, /* ...and any of these */
    YOKE_NORMALIZED_COORDINATES = 16
} yoke_sampling;

/* `sampling` is a sum of yoke_sampling. */
YOKE_EXPORT yoke_arg yoke_arg_sampler(uint32_t sampling);

/* ---- Kept arrays ---- */

/* An array that stays on the devices between launches. It starts as zeros. Launches of its context take it as
 * yoke_arg_kept(). The calls that touch its elements block, and first wait for the launches that must come before. */
YOKE_EXPORT yoke_array *yoke_array_create(yoke_context *context, uint64_t count, yoke_type type, uint64_t element_size);

/* The same around the caller's memory. Until it is released, use that memory only through the array. */
YOKE_EXPORT yoke_array *yoke_array_adopt(yoke_context *context, void *data, uint64_t count, yoke_type type,
                                         uint64_t element_size);

/* Some of the same elements, as an array of their own. Either may be released first. */
YOKE_EXPORT yoke_array *yoke_array_slice(yoke_array *array, uint64_t first, uint64_t count);

/* The same bytes as elements of another type. The array must start and end on a whole number of those. */
YOKE_EXPORT yoke_array *yoke_array_as(yoke_array *array, yoke_type type, uint64_t element_size);

/* Launches in flight finish first. Adopted memory is brought up to date, which blocks and can fail. NULL is fine. */
YOKE_EXPORT yoke_status yoke_array_release(yoke_array *array);

/* Of elements. NULL has none. */
YOKE_EXPORT uint64_t yoke_array_count(const yoke_array *array);

/* `first` and `count` are in elements, and a range beyond the array is refused. A copy's ranges may overlap. */
YOKE_EXPORT yoke_status yoke_array_read(yoke_array *array, uint64_t first, uint64_t count, void *out);
YOKE_EXPORT yoke_status yoke_array_write(yoke_array *array, uint64_t first, uint64_t count, const void *data);
YOKE_EXPORT yoke_status yoke_array_fill(yoke_array *array, uint64_t first, uint64_t count, const void *element);
YOKE_EXPORT yoke_status yoke_array_copy(yoke_array *to, uint64_t to_first, yoke_array *from, uint64_t from_first,
                                        uint64_t count);

/* New elements are zeros. Not for an array with slices or adopted memory, nor while another thread uses it. */
YOKE_EXPORT yoke_status yoke_array_resize(yoke_array *array, uint64_t count);

typedef enum yoke_access { YOKE_READ = 1, YOKE_WRITE = 2 } yoke_access;

/* The elements in host memory, with no copy, until the next launch or resize that touches them. With YOKE_WRITE alone
 * they start undefined, so write them all. */
YOKE_EXPORT void *yoke_array_view(yoke_array *array, uint64_t first, uint64_t count, uint32_t access);

/* ---- Started transfers ---- */

/* Like the calls above, but they return at once, and run in order with launches as yoke_start() says. Leave `data` and
 * `out` alone until the event has ended. A fill copies its element. */
YOKE_EXPORT yoke_event *yoke_start_write(yoke_array *array, uint64_t first, uint64_t count, const void *data);
YOKE_EXPORT yoke_event *yoke_start_read(yoke_array *array, uint64_t first, uint64_t count, void *out);
YOKE_EXPORT yoke_event *yoke_start_fill(yoke_array *array, uint64_t first, uint64_t count, const void *element);
YOKE_EXPORT yoke_event *yoke_start_copy(yoke_array *to, uint64_t to_first, yoke_array *from, uint64_t from_first,
                                        uint64_t count);

/* Sets *elements at once, unless that is NULL. They are the caller's to use once the event has ended. */
YOKE_EXPORT yoke_event *yoke_start_view(yoke_array *array, uint64_t first, uint64_t count, uint32_t access,
                                        void **elements);

/* Where a rectangle lies in an array or in the caller's memory, in elements. This struct never grows. */
typedef struct yoke_rect_side {
    uint64_t first;                  /* x + y * row_pitch + z * slice_pitch of its corner */
    uint64_t row_pitch, slice_pitch; /* from one to the next; 0: there are no gaps */
} yoke_rect_side;

typedef struct yoke_rect {
    uint32_t size;
    uint32_t reserved;
    uint64_t count[3];       /* elements in a row, rows, and slices. With no slices and no slice pitch, it is flat */
    yoke_rect_side to, from; /* a fill has no `from` */
    const void *in_order;    /* as in yoke_launch */
} yoke_rect;

#define YOKE_RECT(...) (&(yoke_rect){.size = sizeof(yoke_rect), __VA_ARGS__})

/* The same for a rectangle or a box. What lies between its rows is left alone. */
YOKE_EXPORT yoke_event *yoke_start_write_rect(yoke_array *array, const yoke_rect *rect, const void *data);
YOKE_EXPORT yoke_event *yoke_start_read_rect(yoke_array *array, const yoke_rect *rect, void *out);
YOKE_EXPORT yoke_event *yoke_start_fill_rect(yoke_array *array, const yoke_rect *rect, const void *element);
YOKE_EXPORT yoke_event *yoke_start_copy_rect(yoke_array *to, yoke_array *from, const yoke_rect *rect);

/* ---- Declarations ---- */

typedef enum yoke_reduction {
    YOKE_REDUCE_NONE = 0,
    YOKE_REDUCE_ADD,
    YOKE_REDUCE_MIN,
    YOKE_REDUCE_MAX,
    YOKE_REDUCE_AND,
    YOKE_REDUCE_OR,
    YOKE_REDUCE_XOR
} yoke_reduction;

/* Stores the elements [range[0], range[1]) that work-items [first, end) touch. Called before the launch starts, on the
 * thread that starts it. */
typedef void (*yoke_range_fn)(void *user, uint64_t first, uint64_t end, uint64_t range[2]);

/* What no analysis can know about one array. Yoke trusts it: a false one gives a wrong answer, which `verify` finds.
 * Work-items are numbered from 0, along dimension 0 first. docs/splitting.md has examples. */
typedef struct yoke_declaration {
    uint32_t size;
    uint32_t output_only; /* the launch stores every element (of the declared ranges, if any), and reads none */
    const char *param;
    uint64_t per_item;   /* item i touches elements [i * per_item, (i + 1) * per_item) */
    yoke_range_fn range; /* or what this says; written ranges must rise with the items, and not overlap */
    void *user;
    uint64_t halo;      /* and it may read this many more on each side */
    uint32_t reduction; /* yoke_reduction: the kernel only ever folds values in this way, atomically */
    uint32_t reserved;
} yoke_declaration;

/* ---- Launches ---- */

/* Both are called on any thread, but never twice at once for one launch. */
typedef void (*yoke_progress_fn)(void *user, uint64_t items_done, uint64_t items);
typedef void (*yoke_print_fn)(void *user, const char *text, uint64_t length);

/* Work-items first[d] .. first[d] + count[d] - 1, counted from the launch's offset, have run on a device. */
typedef void (*yoke_chunk_fn)(void *user, uint32_t device, const uint64_t first[3], const uint64_t count[3]);

typedef struct yoke_launch {
    uint32_t size;
    uint32_t dimensions; /* 0: up to the last global size that is not zero */
    const char *kernel;
    uint64_t global[3];
    uint64_t local[3]; /* zeros: Yoke chooses, and any global size runs */
    uint64_t offset[3];
    const yoke_arg *args;
    uint32_t arg_count;
    uint32_t chunks;      /* deal this many equal chunks to the devices in turn, with no timing */
    const char *devices;  /* a selector that picks among the context's devices */
    const double *shares; /* fixed weights, one for each of the context's devices, with no timing */
    uint32_t share_count;
    uint32_t verify; /* run whole and slowly, checking each access and declaration; yoke_run only */
    yoke_progress_fn progress;
    yoke_chunk_fn chunk_done;
    yoke_print_fn print; /* takes the kernel's printf; NULL: standard output */
    void *user;
    const yoke_declaration *declarations; /* an array; each starts with its size */
    uint64_t declaration_count;
    uint64_t shared_bytes; /* for the extern __shared__ array of a kernel in PTX, CUBIN or CUDA C */
    double time_limit;     /* seconds from its first chunk, after which it stops as if cancelled; 0: none */

    /* Started commands that have the same address here run one after another, even if they do not conflict. Use that
     * of any object of your own that no command touches. */
    const void *in_order;

    const struct yoke_algorithm *algorithm; /* only as a step of a sequence, in place of all the above */

    /* The kernel's, in place of the one that the call is given, and of the same context. So the steps of a sequence or
     * a stage can come from several. */
    yoke_program *program;
} yoke_launch;

/* Runs a launch, helps with it, and waits for it. docs/failures.md says what the arrays hold after a failure. */
YOKE_EXPORT yoke_status yoke_run(yoke_program *program, const yoke_launch *launch);

/* Checks and starts a launch. It runs after the earlier launches and transfers whose ranges conflict with its own, and
 * fails if one whose results it touches does, unless that failure has been waited for. Leave its arrays alone until it
 * has ended. Release the event when done with it. */
YOKE_EXPORT yoke_event *yoke_start(yoke_program *program, const yoke_launch *launch);

/* Ranges of an argument's bytes, each as a start and an end. This struct never grows. */
typedef struct yoke_footprint {
    uint64_t touched[2], written[2];
} yoke_footprint;

/* Checks a launch and runs nothing. For each argument, stores ranges that hold all that the launch may touch and write.
 * They may be too large, but never too small. One that is not an array gets empty ones. */
YOKE_EXPORT yoke_status yoke_launch_footprints(yoke_program *program, const yoke_launch *launch, yoke_footprint *each);

/* ---- Events, of launches and transfers alike ---- */

/* Blocks until the launch has ended, and gives its status, message and report to this thread, as often as asked. */
YOKE_EXPORT yoke_status yoke_event_wait(yoke_event *event);

/* Not zero once waiting would not block. */
YOKE_EXPORT int yoke_event_done(yoke_event *event);

/* The same, but it first blocks until that is so, or for so many seconds. */
YOKE_EXPORT int yoke_event_done_within(yoke_event *event, double seconds);

/* Called once the launch has ended, on a thread of Yoke's, where yoke_error() and yoke_last_report() describe it. */
typedef void (*yoke_ended_fn)(void *user, yoke_status status);
YOKE_EXPORT yoke_status yoke_event_on_end(yoke_event *event, yoke_ended_fn callback, void *user);

/* No further chunk starts. Arrays then hold the results of some work-items and not of others (docs/failures.md). A
 * transfer that has begun, or a short launch that a device already has, runs to its end. Does not block. */
YOKE_EXPORT void yoke_event_cancel(yoke_event *event);

/* Neither waits nor cancels. NULL is fine. */
YOKE_EXPORT void yoke_event_release(yoke_event *event);

/* Seconds since some fixed time, on the clock of yoke_times. */
YOKE_EXPORT double yoke_now(void);

/* Work that never began has all three the same. */
typedef struct yoke_times {
    uint32_t size;
    uint32_t is_estimate; /* no clock was read around it: see yoke_time_commands() */
    double submitted, started, ended;
} yoke_times;

/* Blocks until the event has ended, and fills *times, whose size the caller sets. It succeeds even if the work failed.
 */
YOKE_EXPORT yoke_status yoke_event_times(yoke_event *event, yoke_times *times);

/* Short launches and transfers on a GPU are timed only now and then, because that costs a few microseconds each. While
 * this is on, all that start are timed. */
YOKE_EXPORT yoke_status yoke_time_commands(yoke_context *context, int on);

/* ---- Reports ---- */

typedef struct yoke_device_report {
    const char *name;
    const char *why_idle;          /* why it did no work, or stopped; else NULL */
    uint64_t items, chunks;        /* that it delivered */
    uint64_t bytes_up, bytes_down; /* to the device, and from it */
    uint64_t peak_bytes;           /* of device memory */
    double busy_seconds;
    uint32_t lost;            /* during this launch */
    const char *id;           /* of the device that it ran as, such as "cpu:0" */
    const char *why_stand_in; /* why an OpenCL driver stood in for Yoke's own back end; else NULL */
    uint32_t rank;            /* in a cluster (yoke_mpi.h) */
} yoke_device_report;

typedef struct yoke_param_report {
    const char *name;
    const char *class_name; /* "window", "shared", "merged", "reduced" or "whole" (docs/splitting.md) */
} yoke_param_report;

typedef struct yoke_report {
    double seconds;                           /* without the wait for devices to start and compile */
    const char *why_whole;                    /* why the launch could not be split, with file and line; else NULL */
    const char *warning;                      /* a line for each; or NULL */
    const yoke_device_report *const *devices; /* in the context's order */
    const yoke_param_report *const *params;   /* the arrays */
    uint32_t device_count, param_count;
    uint32_t split_dimension;
    double waited_seconds; /* before that: for earlier launches, and for devices to start and compile */

    /* In a cluster, each rank but the root as one device: its bytes are those that crossed. */
    const yoke_device_report *const *ranks;
    uint32_t rank_count;

    double analysis_seconds; /* finding what it touches; 0 if that was known already */

    /* Which steps of a sequence, or started launches, ran as one chain, and why others did not: a line for each. NULL
     * if there was nothing to chain it to. The bytes and times of a chain count for its last step. */
    const char *chains;
} yoke_report;

/* The launch that this thread last ran, or the event that it last waited for; or NULL. Valid until its next one. */
YOKE_EXPORT const yoke_report *yoke_last_report(void);

#ifdef __cplusplus
}
#endif

#include "yoke_algorithms.h"
#include "yoke_flow.h"
#include "yoke_sugar.h"

#endif
