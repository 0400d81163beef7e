namespace Yoke.Translation;

/// <summary>What no device can run. The analyzer has this file too, so that it says the same.</summary>
internal static class Refusals
{
    public const string Id = "YOKE001";

    public const string Strings =
        "A kernel cannot use strings. Pass numbers or an array of bytes, and make text outside the kernel.";

    public const string Exceptions =
        "A kernel cannot throw or catch exceptions. Store a flag in an array, and test it outside the kernel.";

    public static string Allocation(string what) => $"A kernel cannot allocate {what}. " +
        "Use a struct, a small array of constant length, or an array that is made outside the kernel.";

    public static string VirtualCall(string method) => $"A kernel cannot make the virtual call '{method}'. " +
        "Call a static method, or one of a struct or a sealed class. A type parameter can choose among structs.";

    public static string Recursion(string method) =>
        $"A kernel cannot be recursive, as '{method}' is. Write a loop, with a small array as its stack.";

    public static string CapturedWrite(string variable) => $"A kernel cannot write '{variable}', which lies " +
        "outside it: all work-items would write it at once. Store into an array, or add up with ForSum.";
}
