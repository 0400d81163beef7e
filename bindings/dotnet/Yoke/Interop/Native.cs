using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[assembly: DisableRuntimeMarshalling]

namespace Yoke.Interop;

internal static unsafe partial class Native
{
    private const string Library = "yoke";

    public static string? Text(byte* text) => Marshal.PtrToStringUTF8((nint)text);

    /// <summary>The message is the thread's, so this must follow the call at once.</summary>
    public static void Check(Status status)
    {
        if (status != Status.Ok)
        {
            throw Failure();
        }
    }

    public static YokeException Failure(Exception? cause = null) => yoke_error_status() switch
    {
        Status.Compile => new CompileException(Text(yoke_error())!),
        var status => new YokeException(status, Text(yoke_error())!, cause),
    };

    [LibraryImport(Library)]
    public static partial byte* yoke_error();

    [LibraryImport(Library)]
    public static partial Status yoke_error_status();

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    public static partial nint yoke_open(string? selector);

    [LibraryImport(Library)]
    public static partial nint yoke_open_devices(ReadOnlySpan<nint> devices, int count);

    [LibraryImport(Library)]
    public static partial Status yoke_algorithm_run(Handle context, yoke_algorithm* algorithm);

    [LibraryImport(Library)]
    public static partial nint yoke_algorithm_start(Handle context, yoke_algorithm* algorithm);

    [LibraryImport(Library)]
    public static partial Status yoke_launch_footprints(Handle program, in yoke_launch launch, yoke_footprint* each);

    [LibraryImport(Library)]
    public static partial Status yoke_finish(Handle context);

    [LibraryImport(Library)]
    public static partial Status yoke_device_measure(Handle context, int index, ref yoke_speeds speeds);

    [LibraryImport(Library)]
    public static partial Status yoke_device_rank(Handle context, Figure figure, Span<nint> ranked);

    [LibraryImport(Library)]
    public static partial int yoke_kernel_count(Handle program);

    [LibraryImport(Library)]
    public static partial yoke_kernel_info* yoke_kernel_at(Handle program, int index);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    public static partial Status yoke_kernel_limits(Handle program, string kernel, int device,
        ref yoke_group_limits limits);

    [LibraryImport(Library)]
    public static partial void yoke_close(nint context);

    [LibraryImport(Library)]
    public static partial int yoke_device_count(Handle context);

    [LibraryImport(Library)]
    public static partial yoke_device_info* yoke_device_at(Handle context, int index);

    [LibraryImport(Library)]
    public static partial Status yoke_on_device_lost(Handle context, delegate* unmanaged<nint, int, byte*,
        void> callback, nint user);

    [LibraryImport(Library)]
    public static partial nint yoke_locked_alloc(Handle context, long bytes);

    [LibraryImport(Library)]
    public static partial void yoke_locked_free(nint context, nint memory);

    [LibraryImport(Library)]
    public static partial nint yoke_compile_bytes(Handle context, ReadOnlySpan<byte> code, long bytes,
        in yoke_compile_options options);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    public static partial nint yoke_compile_file(Handle context, string path, in yoke_compile_options options);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    public static partial yoke_kernel_info* yoke_kernel_find(Handle program, string name);

    [LibraryImport(Library)]
    public static partial Status yoke_program_build(Handle program);

    [LibraryImport(Library)]
    public static partial void yoke_program_release(nint program);

    [LibraryImport(Library)]
    public static partial nint yoke_array_create(Handle context, long count, yoke_type type, long elementSize);

    [LibraryImport(Library)]
    public static partial nint yoke_array_adopt(Handle context, void* data, long count, yoke_type type,
        long elementSize);

    [LibraryImport(Library)]
    public static partial nint yoke_array_slice(Handle array, long first, long count);

    [LibraryImport(Library)]
    public static partial Status yoke_array_release(nint array);

    [LibraryImport(Library)]
    public static partial yoke_arg yoke_arg_kept(Handle array);

    [LibraryImport(Library)]
    public static partial long yoke_array_count(Handle array);

    [LibraryImport(Library)]
    public static partial Status yoke_array_read(Handle array, long first, long count, void* elements);

    [LibraryImport(Library)]
    public static partial Status yoke_array_write(Handle array, long first, long count, void* elements);

    [LibraryImport(Library)]
    public static partial Status yoke_array_fill(Handle array, long first, long count, void* element);

    [LibraryImport(Library)]
    public static partial Status yoke_array_copy(Handle to, long toFirst, Handle from, long fromFirst, long count);

    [LibraryImport(Library)]
    public static partial Status yoke_array_resize(Handle array, long count);

    [LibraryImport(Library)]
    public static partial byte* yoke_array_view(Handle array, long first, long count, FileAccess access);

    [LibraryImport(Library)]
    public static partial Status yoke_run(Handle program, in yoke_launch launch);

    [LibraryImport(Library)]
    public static partial nint yoke_start(Handle program, in yoke_launch launch);

    [LibraryImport(Library)]
    public static partial Status yoke_event_wait(Handle launch);

    [LibraryImport(Library)]
    public static partial Status yoke_event_on_end(Handle launch, delegate* unmanaged<nint, Status, void> callback,
        nint user);

    [LibraryImport(Library)]
    public static partial void yoke_event_cancel(Handle launch);

    [LibraryImport(Library)]
    public static partial void yoke_event_release(nint launch);

    [LibraryImport(Library)]
    public static partial yoke_report* yoke_last_report();

    [LibraryImport(Library)]
    public static partial Status yoke_sequence_run(Handle program, in yoke_sequence sequence, out long roundsDone);

    [LibraryImport(Library)]
    public static partial nint yoke_pipeline_create(Handle context, in yoke_frame input,
        ReadOnlySpan<yoke_stage> stages, int count);

    [LibraryImport(Library)]
    public static partial Status yoke_pipeline_push(Handle pipeline, void* frame);

    [LibraryImport(Library)]
    public static partial Status yoke_pipeline_pop(Handle pipeline, void* frame);

    [LibraryImport(Library)]
    public static partial Status yoke_pipeline_flush(Handle pipeline, out long toPop);

    [LibraryImport(Library)]
    public static partial void yoke_pipeline_release(nint pipeline);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    public static partial nint yoke_pool_create(Handle context, string? selector, int capacity);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    public static partial Status yoke_pool_add_devices(Handle pool, string selector);

    [LibraryImport(Library)]
    public static partial Status yoke_pool_submit(Handle pool, Handle program, in yoke_launch launch,
        in yoke_task task);

    [LibraryImport(Library)]
    public static partial Status yoke_pool_barrier(Handle pool);

    [LibraryImport(Library)]
    public static partial Status yoke_pool_wait(Handle pool);

    [LibraryImport(Library)]
    public static partial Status yoke_pool_release(nint pool);
}
