using System.Runtime.InteropServices;
using System.Text;

namespace Bide;

/// <summary>A string as C takes it, outside the managed heap.</summary>
internal readonly unsafe ref struct Utf8 {
    public readonly byte* Bytes;
    public readonly nuint Size;

    private Utf8(string text) {
        int size = Encoding.UTF8.GetByteCount(text);
        Bytes = (byte*)Marshal.AllocHGlobal(size + 1);
        Size = (nuint)size;
        fixed (char* characters = text) Encoding.UTF8.GetBytes(characters, text.Length, Bytes, size);
        Bytes[size] = 0;
    }

    /// <summary>Text that must arrive as it is.</summary>
    public static Utf8 Exact(string text) {
        for (int index = 0; index < text.Length; index++) {
            if (!char.IsSurrogate(text[index])) continue;
            if (!char.IsSurrogatePair(text, index))
                throw new BideException("argument", $"the string has half a surrogate pair at index {index}, which is no character");
            index++;
        }
        return new(text);
    }

    /// <summary>Text for a person, where U+FFFD may stand for half a surrogate pair.</summary>
    public static Utf8 Message(string text) => new(text);

    public static Utf8 Name(string name) {
        if (name == null) throw new ArgumentNullException(nameof(name));
        if (name.Contains('\0')) throw new ArgumentException("A name cannot hold a NUL.", nameof(name));
        return Exact(name);
    }

    public static Utf8 OptionalName(string? name) => name == null ? default : Name(name);

    public static string Read(byte* text, nuint size) => Encoding.UTF8.GetString(text, checked((int)size));

    public static string Read(byte* text) => Marshal.PtrToStringUTF8((IntPtr)text);

    public void Dispose() => Marshal.FreeHGlobal((IntPtr)Bytes);
}
