using System.Text;

namespace Bide;

/// <summary>A save that has been checked. Any VM with the same bindings can load it, any number of times.</summary>
public sealed class SavedGame {
    // The host data is this mark, the id of each object by its pointer, and then the game's own data.
    private static ReadOnlySpan<byte> Mark => "Bide.NET ids 1\n"u8;

    internal SavedGame(byte[] bytes, string label, ReadOnlySpan<byte> hostData) {
        (Bytes, Label) = (bytes, label);
        if (hostData.StartsWith(Mark)) {
            using var reader = new BinaryReader(new MemoryStream(hostData[Mark.Length..].ToArray()));
            try {
                for (int count = reader.ReadInt32(); count > 0; count--) Ids[reader.ReadUInt64()] = (reader.ReadString(), reader.ReadString());
            } catch (Exception exception) when (exception is IOException or FormatException) {
                throw new BideException("save", "the ids of the save's objects are damaged");
            }
            hostData = hostData[(Mark.Length + (int)reader.BaseStream.Position)..];
        }
        Data = hostData.ToArray();
    }

    /// <summary>The label that it was saved with.</summary>
    public string Label { get; }

    /// <summary>The game's own data that it was saved with.</summary>
    public byte[] Data { get; }

    internal byte[] Bytes { get; }

    internal Dictionary<ulong, (string Owner, string Id)> Ids { get; } = [];

    internal static byte[] HostData(Dictionary<(string Owner, string Id), ulong> pointers, byte[]? data) {
        var stream = new MemoryStream();
        using var writer = new BinaryWriter(stream, Encoding.UTF8);
        writer.Write(Mark);
        writer.Write(pointers.Count);
        foreach (var ((owner, id), pointer) in pointers) {
            writer.Write(pointer);
            writer.Write(owner);
            writer.Write(id);
        }
        writer.Write(data ?? []);
        return stream.ToArray();
    }
}
