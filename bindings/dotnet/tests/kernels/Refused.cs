// It must not build. Both the analyzer and the translator must name each of these lines, and no other.
#pragma warning disable CA1050, CA1305, CA1859, CA2211, CA1852, CA1826, CA1829, CA2208, CA1861
using Yoke;

int[] y = new int[4];
int count = 0;
string text = "abc";
Func<int, int> function = i => i;
IComparable<int> other = 3;
var devices = Devices.Open();
devices.For(4, i => y[i] = text.Length); // error: cannot use strings
devices.For(4, i => y[i] = $"{i}".Length); // error: cannot use strings
devices.For(4, i => y[i] = new List<int>().Count); // error: cannot allocate a List
devices.For(4, i => y[i] = (new int[y[i]])[0]); // error: whose length is not a constant
devices.For(4, i => y[i] = function(i)); // error: the virtual call 'Invoke'
devices.For(4, i => y[i] = other.CompareTo(i)); // error: the virtual call 'CompareTo'
devices.For(4, i => y[i] = i > 0 ? i : throw new ArgumentException("zero")); // error: cannot throw or catch
devices.For(4, i => { try { y[i] = 1; } finally { y[i]++; } }); // error: cannot throw or catch
devices.For(4, i => y[i] = Others.Factorial(i));
devices.For(4, i => count += y[i]); // error: cannot write 'count'.*ForSum
devices.For(4, y.Count(one => text.Length > one), (i, j) => y[i] = j);
count = devices.ForSum(4, i => Others.Calls++); // error: cannot write 'Calls'
devices.For(4, i => y[i] = Others.Checked(i, false));
devices.Run(Others.Unmarked, 4, y);
devices.For(4, i => { int own = 0; void Add() => own += i; Add(); y[i] = own + new[] { 1, 2 }[i & 1]; });

static class Others
{
    public static int Calls;

    public static int Factorial(int n) => n < 2 ? 1 : n * Factorial(n - 1); // error: recursive, as 'Factorial' is

    public static int Checked(int i, bool checks) => checks && i < 0 ? throw new ArgumentException("negative") : i;

    public static void Unmarked(int[] y) => y[0] = new Random().Next(); // error: cannot allocate a Random

    [Kernel]
    static void NeverLaunched(int[] y) => Console.WriteLine("hello"); // error: cannot use strings
}
