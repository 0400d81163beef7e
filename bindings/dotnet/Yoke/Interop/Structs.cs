// The structs of yoke.h and its parts under their own names, by which a test holds them to the headers.
#pragma warning disable CS0649, CS8981
namespace Yoke.Interop;

internal unsafe struct yoke_device_info
{
    public byte* id, name, vendor, driver;
    public long memory;
    public DeviceKind kind;
    public int units, fp64, shares_host_memory;
    public long largest_buffer, local_bytes, group_items;
    public Extent group_extent;
}

internal unsafe struct yoke_compile_options
{
    public int size;
    public MathMode math;
    public byte* name;
    public byte** defines, include_dirs;
    public byte* opencl_options;
    public int format, reserved;
}

internal enum yoke_type { Bytes, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64, Struct }

internal unsafe struct yoke_member_info
{
    public byte* name;
    public long offset, bytes, count;
    public yoke_type type;
    public yoke_struct_info* layout;
}

internal unsafe struct yoke_struct_info
{
    public yoke_member_info** members;
    public int member_count, is_union;
}

internal unsafe struct yoke_param_info
{
    public byte* name, type_name;
    public long element_size;
    public int kind;
    public yoke_type type;
    public int lanes, is_const, is_volatile, is_restrict;
    public byte* spelling;
    public yoke_struct_info* layout;
    public int is_read_write;
}

internal unsafe struct yoke_kernel_info
{
    public byte* name;
    public yoke_param_info** @params;
    public int param_count, observes_groups;
    public Extent required_local;
    public byte* attributes;
    public int may_print;
}

internal enum yoke_arg_kind
{
    Int = 1, Uint, Real, Value, Host, HostConst, Local, Image, Sampler, Device, Kept, StageInput, StageOutput, Length,
}

internal struct yoke_arg
{
    public yoke_arg_kind kind;
    public yoke_type type;
    public long count, element_size, @as;
}

internal struct yoke_image
{
    public int size;
    public yoke_type type;
    public int channels, normalized;
    public long width, height, depth;
    public nint pixels, array;
    public long row_pitch, slice_pitch;
    public ChannelOrder order;
    public int reserved;
}

internal unsafe struct yoke_declaration
{
    public int size, output_only;
    public byte* param;
    public long per_item;
    public nint range, user;
    public long halo;
    public Reduction reduction;
    public int reserved;
}

internal unsafe struct yoke_launch
{
    public int size, dimensions;
    public byte* kernel;
    public Extent global, local, offset;
    public yoke_arg* args;
    public int arg_count, chunks;
    public byte* devices;
    public double* shares;
    public int share_count, verify;
    public delegate* unmanaged<nint, long, long, void> progress;
    public nint chunk_done;
    public delegate* unmanaged<nint, byte*, long, void> print;
    public nint user;
    public yoke_declaration* declarations;
    public long declaration_count, shared_bytes;
    public double time_limit;
    public nint in_order;
    public yoke_algorithm* algorithm;
    public nint program;
}

internal readonly record struct ByteRange(long Start, long End);

internal struct yoke_footprint
{
    public ByteRange touched, written;
}

internal struct yoke_group_limits
{
    public int size, multiple;
    public long items;
    public Extent extent;
    public long local_free, local_used;
}

internal struct yoke_speeds
{
    public int size, reserved;
    public double single_flops, double_flops, memory_bandwidth, up_bandwidth, down_bandwidth;
    public double launch_seconds, queued_seconds;
}

internal unsafe struct yoke_algorithm
{
    public int size;
    public Operation operation;
    public yoke_arg* args;
    public int arg_count, chunks;
    public byte* expression, names, combine, identity;
    public double low, high;
    public byte* devices;
    public double* shares;
    public long share_count;
    public nint in_order;
}

internal unsafe struct yoke_device_report
{
    public byte* name, why_idle;
    public long items, chunks, bytes_up, bytes_down, peak_bytes;
    public double busy_seconds;
    public int lost;
    public byte* id, why_stand_in;
    public int rank;
}

internal unsafe struct yoke_param_report
{
    public byte* name, class_name;
}

internal unsafe struct yoke_report
{
    public double seconds;
    public byte* why_whole, warning;
    public yoke_device_report** devices;
    public yoke_param_report** @params;
    public int device_count, param_count, split_dimension;
    public double waited_seconds;
    public yoke_device_report** ranks;
    public int rank_count;
    public double analysis_seconds;
    public byte* chains;
}

internal unsafe struct yoke_sequence
{
    public int size, step_count;
    public yoke_launch* steps;
    public long rounds;
    public nint* swaps;
    public int swap_count, reserved;
    public delegate* unmanaged<nint, long, int> after_round;
    public nint user;
    public nint* scratch;
    public int scratch_count, step_by_step;
    public nint cancel;
}

internal struct yoke_frame
{
    public long count, element_size;
    public yoke_type type;
    public int reserved;
}

internal unsafe struct yoke_stage
{
    public int size, launch_count;
    public nint program;
    public yoke_launch* launches;
    public byte* device;
    public delegate* unmanaged<nint, void*, void*, int> function;
    public nint user;
    public yoke_frame output;
}

internal unsafe struct yoke_task
{
    public int size, on_every_device;
    public long group;
    public delegate* unmanaged<nint, Status, int, void> done;
    public nint user;
}
