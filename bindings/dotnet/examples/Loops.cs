using Yoke;

float[] x = [1, 2, 3], y = [10, 20, 30];
using var devices = Devices.Open();
devices.For(y.Length, i => y[i] += 2 * x[i]);
float total = devices.ForSum(y.Length, i => y[i]);
Console.WriteLine($"{string.Join(" ", y)} add up to {total}"); // 12 24 36 add up to 72
