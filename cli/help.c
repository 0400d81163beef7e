/* --help */
#include "command.h"

#define SELECTOR "A SELECTOR is a list such as 'gpu', 'all,-cpu', 'cuda:0:units=32' or 'sim:rate=40M,sim'.\n"
#define KERNEL_FILE "A FILE is OpenCL C, SPIR-V, CUBIN, PTX (.ptx) or CUDA C (.cu).\n"
#define DEVICES "  --devices SELECTOR       the devices to use; by default $YOKE_DEVICES, or all\n"
#define COMPILING                                                                                                      \
    "  -D NAME=VALUE, -I DIR    a macro; a folder of headers\n"                                                        \
    "  --math strict|fast       no contraction of a*b+c; or everything relaxed\n"

// clang-format off
const char general_help[] =
    "Yoke runs one OpenCL C kernel on all of a machine's GPUs and its CPU at once.\n"
    "\n"
    "Usage: yoke COMMAND ...\n"
    "\n"
    "  devices    list the devices\n"
    "  bench      measure each device's speed\n"
    "  check      compile a file, and say how its kernels would be split\n"
    "  run        run a kernel, with no host code\n"
    "  exec       run an OpenCL program, unchanged, on all devices\n"
    "  gen        build kernels that are written as C functions\n"
    "\n"
    "'yoke COMMAND --help' lists a command's options. 'yoke --version' gives the version.\n"
    "\n"
    "Examples:\n"
    "  yoke devices\n"
    "  yoke bench --devices cpu\n"
    "  yoke check saxpy.cl\n"
    "  yoke run saxpy.cl saxpy --global 1000 a=2 x=range:0:1000 y=zeros:1000 --save y=y.npy\n";

const char devices_help[] =
    "Usage: yoke devices [--devices SELECTOR]\n"
    "\n"
    "Lists each device, and then the drivers that offer none, with the reason.\n"
    "\n"
    DEVICES
    "\n"
    SELECTOR
    "\n"
    "Examples:\n"
    "  yoke devices\n"
    "  yoke devices --devices cpu,sim:mem=64M\n";

const char bench_help[] =
    "Usage: yoke bench [--devices SELECTOR] [--json]\n"
    "\n"
    "Measures each device in turn, for a second or two: single and double GFLOPS, the bandwidth\n"
    "of its memory and of its link in each direction, and the latency of a launch.\n"
    "\n"
    DEVICES
    "  --json                   print JSON instead of a table\n"
    "\n"
    SELECTOR
    "\n"
    "Examples:\n"
    "  yoke bench\n"
    "  yoke bench --devices cpu --json\n";

const char check_help[] =
    "Usage: yoke check FILE [OPTION]... [-- COMPILER FLAG...]\n"
    "       yoke check FILE [KERNEL] --emit opencl|c|cuda\n"
    "\n"
    "Compiles the file, and shows each array's class and any line that prevents a split.\n"
    "\n"
    DEVICES
    COMPILING
    "  --emit opencl|c|cuda     print the text that a driver or compiler gets instead\n"
    "  --flags FILE             more of the compiler's flags, one to a line\n"
    "\n"
    KERNEL_FILE
    "It may also have kernels in C (.c), which are read as 'yoke gen' reads them.\n"
    SELECTOR
    "\n"
    "Examples:\n"
    "  yoke check saxpy.cl -D TILE=16\n"
    "  yoke check saxpy.cl saxpy --emit cuda\n";

const char gen_help[] =
    "Usage: yoke gen FILE.c|FILE.cl [OPTION]... [-- COMPILER FLAG...]\n"
    "\n"
    "Builds a file's kernels ahead of time, and writes NAME.yoke.h with a typed launch for each,\n"
    "NAME.yoke.c and NAME.yoke.o to link, and NAME.yoke.d for make.\n"
    "\n"
    "  --into DIR               where they go\n"
    "  --flags FILE             more of the compiler's flags, one to a line\n"
    COMPILING
    "\n"
    "Examples:\n"
    "  yoke gen saxpy.cl --into generated\n"
    "  yoke gen saxpy.cl -- cc -O2\n";

const char run_help[] =
    "Usage: yoke run FILE KERNEL --global X[,Y[,Z]] PARAM=VALUE... [OPTION]...\n"
    "\n"
    "Runs a kernel. Its printf goes to standard output, and a summary to standard error.\n"
    "\n"
    "  --global X[,Y[,Z]]       the number of work-items\n"
    "  --local, --offset ...    with as many numbers as --global\n"
    "  --save PARAM=OUT.npy     save an array after the launch; also as .npz, .csv, .tsv, .txt or raw .bin\n"
    DEVICES
    COMPILING
    "  --chunks N               deal N chunks to the devices in turn, with no timing\n"
    "  --repeat N               launch N times on the same arrays\n"
    "  --report OUT.json        write what each device did in the last launch\n"
    "  --trace OUT.json         write a timeline that Perfetto opens\n"
    "  --declare PARAM=FACT,... tell Yoke what no analysis can know about an array\n"
    "  --verify                 run slowly, and check every access and declaration\n"
    "  --shared BYTES           dynamic shared memory, for PTX, CUBIN and CUDA C\n"
    "  --time-limit SECONDS     fail a launch that takes longer\n"
    "  --mpi                    use every rank of the MPI job\n"
    "\n"
    KERNEL_FILE
    "A VALUE is a number, a file, zeros:COUNT, range:FIRST:COUNT, random:COUNT, local:COUNT, or\n"
    "same:PARAM for another parameter's array. Commas part dimensions and lanes, never thousands.\n"
    "A file is .npy, .npz, FILE.npz:NAME for one of several arrays, or raw numbers; raw:FILE takes\n"
    "any file's bytes. NumPy's numbers and records are converted to the parameter's type.\n"
    "An image is a .npy file, normalized:FILE.npy or zeros:HEIGHTxWIDTH[xCHANNELS].\n"
    "A sampler is a list such as 'clamp-to-edge,linear' or 'repeat,normalized'.\n"
    "A FACT is output, per-item:K, halo:K, or a reduction: add, min, max, and, or, xor.\n"
    SELECTOR
    "\n"
    "Examples:\n"
    "  yoke run saxpy.cl saxpy --global 1000 a=2 x=range:0:1000 y=zeros:1000 --save y=y.npy\n"
    "  yoke run saxpy.cl saxpy --global 1000 a=2 x=random:1000 y=y.npy --trace trace.json\n"
    "  yoke run saxpy.cl saxpy --global 1000 a=2 x=y.npy y=same:x --devices sim,sim --chunks 4\n";

const char exec_help[] =
    "Usage: yoke exec [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
    "\n"
    "Runs an OpenCL program. It sees one platform, with one device that is made of all of Yoke's.\n"
    "\n"
    DEVICES
    "  --summary                as it exits, print each kernel's time, shares and bytes moved\n"
    "  --trace OUT.json         write a timeline that Perfetto opens\n"
    "\n"
    SELECTOR
    "\n"
    "Examples:\n"
    "  yoke exec clinfo --list\n"
    "  yoke exec --devices sim,sim,cpu --summary clinfo --list\n";
// clang-format on
