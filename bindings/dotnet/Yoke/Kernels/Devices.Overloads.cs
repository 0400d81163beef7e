using Yoke.Kernels;
using Yoke.Translation;

namespace Yoke;

// One overload for each number of arguments, so that the compiler checks them.
public sealed partial class Devices
{
    /// <summary>Runs a method once for each work-item, on all the devices, and waits.</summary>
    public void Run<T1>(Action<T1> kernel, WorkItems items, T1 a1) =>
        Run(kernel, Form.Kernel, items, [a1]);

    /// <summary>Starts that, after earlier work on the same memory. Leave its arrays alone until it ends.</summary>
    public Task<Report> RunAsync<T1>(Action<T1> kernel, WorkItems items, T1 a1) =>
        RunAsync(new Launch(new Invocation(kernel, Form.Kernel, [a1]), items));

    /// <inheritdoc cref="Run{T1}(Action{T1}, WorkItems, T1)"/>
    public void Run<T1, T2>(Action<T1, T2> kernel, WorkItems items, T1 a1, T2 a2) =>
        Run(kernel, Form.Kernel, items, [a1, a2]);

    /// <inheritdoc cref="RunAsync{T1}(Action{T1}, WorkItems, T1)"/>
    public Task<Report> RunAsync<T1, T2>(Action<T1, T2> kernel, WorkItems items, T1 a1, T2 a2) =>
        RunAsync(new Launch(new Invocation(kernel, Form.Kernel, [a1, a2]), items));

    /// <inheritdoc cref="Run{T1}(Action{T1}, WorkItems, T1)"/>
    public void Run<T1, T2, T3>(Action<T1, T2, T3> kernel, WorkItems items, T1 a1, T2 a2, T3 a3) =>
        Run(kernel, Form.Kernel, items, [a1, a2, a3]);

    /// <inheritdoc cref="RunAsync{T1}(Action{T1}, WorkItems, T1)"/>
    public Task<Report> RunAsync<T1, T2, T3>(
        Action<T1, T2, T3> kernel, WorkItems items,
        T1 a1, T2 a2, T3 a3) =>
        RunAsync(new Launch(new Invocation(kernel, Form.Kernel, [a1, a2, a3]), items));

    /// <inheritdoc cref="Run{T1}(Action{T1}, WorkItems, T1)"/>
    public void Run<T1, T2, T3, T4>(
        Action<T1, T2, T3, T4> kernel, WorkItems items,
        T1 a1, T2 a2, T3 a3, T4 a4) =>
        Run(kernel, Form.Kernel, items, [a1, a2, a3, a4]);

    /// <inheritdoc cref="RunAsync{T1}(Action{T1}, WorkItems, T1)"/>
    public Task<Report> RunAsync<T1, T2, T3, T4>(
        Action<T1, T2, T3, T4> kernel, WorkItems items,
        T1 a1, T2 a2, T3 a3, T4 a4) =>
        RunAsync(new Launch(new Invocation(kernel, Form.Kernel, [a1, a2, a3, a4]), items));

    /// <inheritdoc cref="Run{T1}(Action{T1}, WorkItems, T1)"/>
    public void Run<T1, T2, T3, T4, T5>(
        Action<T1, T2, T3, T4, T5> kernel, WorkItems items,
        T1 a1, T2 a2, T3 a3, T4 a4, T5 a5) =>
        Run(kernel, Form.Kernel, items, [a1, a2, a3, a4, a5]);

    /// <inheritdoc cref="RunAsync{T1}(Action{T1}, WorkItems, T1)"/>
    public Task<Report> RunAsync<T1, T2, T3, T4, T5>(
        Action<T1, T2, T3, T4, T5> kernel, WorkItems items,
        T1 a1, T2 a2, T3 a3, T4 a4, T5 a5) =>
        RunAsync(new Launch(new Invocation(kernel, Form.Kernel, [a1, a2, a3, a4, a5]), items));

    /// <inheritdoc cref="Run{T1}(Action{T1}, WorkItems, T1)"/>
    public void Run<T1, T2, T3, T4, T5, T6>(
        Action<T1, T2, T3, T4, T5, T6> kernel, WorkItems items,
        T1 a1, T2 a2, T3 a3, T4 a4, T5 a5, T6 a6) =>
        Run(kernel, Form.Kernel, items, [a1, a2, a3, a4, a5, a6]);

    /// <inheritdoc cref="RunAsync{T1}(Action{T1}, WorkItems, T1)"/>
    public Task<Report> RunAsync<T1, T2, T3, T4, T5, T6>(
        Action<T1, T2, T3, T4, T5, T6> kernel, WorkItems items,
        T1 a1, T2 a2, T3 a3, T4 a4, T5 a5, T6 a6) =>
        RunAsync(new Launch(new Invocation(kernel, Form.Kernel, [a1, a2, a3, a4, a5, a6]), items));

    /// <inheritdoc cref="Run{T1}(Action{T1}, WorkItems, T1)"/>
    public void Run<T1, T2, T3, T4, T5, T6, T7>(
        Action<T1, T2, T3, T4, T5, T6, T7> kernel, WorkItems items,
        T1 a1, T2 a2, T3 a3, T4 a4, T5 a5, T6 a6, T7 a7) =>
        Run(kernel, Form.Kernel, items, [a1, a2, a3, a4, a5, a6, a7]);

    /// <inheritdoc cref="RunAsync{T1}(Action{T1}, WorkItems, T1)"/>
    public Task<Report> RunAsync<T1, T2, T3, T4, T5, T6, T7>(
        Action<T1, T2, T3, T4, T5, T6, T7> kernel, WorkItems items,
        T1 a1, T2 a2, T3 a3, T4 a4, T5 a5, T6 a6, T7 a7) =>
        RunAsync(new Launch(new Invocation(kernel, Form.Kernel, [a1, a2, a3, a4, a5, a6, a7]), items));

    /// <inheritdoc cref="Run{T1}(Action{T1}, WorkItems, T1)"/>
    public void Run<T1, T2, T3, T4, T5, T6, T7, T8>(
        Action<T1, T2, T3, T4, T5, T6, T7, T8> kernel, WorkItems items,
        T1 a1, T2 a2, T3 a3, T4 a4, T5 a5, T6 a6, T7 a7, T8 a8) =>
        Run(kernel, Form.Kernel, items, [a1, a2, a3, a4, a5, a6, a7, a8]);

    /// <inheritdoc cref="RunAsync{T1}(Action{T1}, WorkItems, T1)"/>
    public Task<Report> RunAsync<T1, T2, T3, T4, T5, T6, T7, T8>(
        Action<T1, T2, T3, T4, T5, T6, T7, T8> kernel, WorkItems items,
        T1 a1, T2 a2, T3 a3, T4 a4, T5 a5, T6 a6, T7 a7, T8 a8) =>
        RunAsync(new Launch(new Invocation(kernel, Form.Kernel, [a1, a2, a3, a4, a5, a6, a7, a8]), items));

    /// <inheritdoc cref="Run{T1}(Action{T1}, WorkItems, T1)"/>
    public void Run<T1, T2, T3, T4, T5, T6, T7, T8, T9>(
        Action<T1, T2, T3, T4, T5, T6, T7, T8, T9> kernel, WorkItems items,
        T1 a1, T2 a2, T3 a3, T4 a4, T5 a5, T6 a6, T7 a7, T8 a8, T9 a9) =>
        Run(kernel, Form.Kernel, items, [a1, a2, a3, a4, a5, a6, a7, a8, a9]);

    /// <inheritdoc cref="RunAsync{T1}(Action{T1}, WorkItems, T1)"/>
    public Task<Report> RunAsync<T1, T2, T3, T4, T5, T6, T7, T8, T9>(
        Action<T1, T2, T3, T4, T5, T6, T7, T8, T9> kernel, WorkItems items,
        T1 a1, T2 a2, T3 a3, T4 a4, T5 a5, T6 a6, T7 a7, T8 a8, T9 a9) =>
        RunAsync(new Launch(new Invocation(kernel, Form.Kernel, [a1, a2, a3, a4, a5, a6, a7, a8, a9]), items));

    /// <inheritdoc cref="Run{T1}(Action{T1}, WorkItems, T1)"/>
    public void Run<T1, T2, T3, T4, T5, T6, T7, T8, T9, T10>(
        Action<T1, T2, T3, T4, T5, T6, T7, T8, T9, T10> kernel, WorkItems items,
        T1 a1, T2 a2, T3 a3, T4 a4, T5 a5, T6 a6, T7 a7, T8 a8, T9 a9, T10 a10) =>
        Run(kernel, Form.Kernel, items, [a1, a2, a3, a4, a5, a6, a7, a8, a9, a10]);

    /// <inheritdoc cref="RunAsync{T1}(Action{T1}, WorkItems, T1)"/>
    public Task<Report> RunAsync<T1, T2, T3, T4, T5, T6, T7, T8, T9, T10>(
        Action<T1, T2, T3, T4, T5, T6, T7, T8, T9, T10> kernel, WorkItems items,
        T1 a1, T2 a2, T3 a3, T4 a4, T5 a5, T6 a6, T7 a7, T8 a8, T9 a9, T10 a10) =>
        RunAsync(new Launch(new Invocation(kernel, Form.Kernel, [a1, a2, a3, a4, a5, a6, a7, a8, a9, a10]), items));
}
