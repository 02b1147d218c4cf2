using System.Runtime.InteropServices;

namespace Bide;

/// <summary>Owns the C VM, and the references that its callbacks follow.</summary>
internal sealed class VmHandle() : SafeHandle(IntPtr.Zero, ownsHandle: true) {
    private readonly List<GCHandle> references = [];

    public override bool IsInvalid => false;

    public void Own(IntPtr vm) => SetHandle(vm);

    /// <summary>The reference is weak, so that a VM which is never disposed can still be collected.</summary>
    public IntPtr Refer(object target) {
        references.Add(GCHandle.Alloc(target, GCHandleType.Weak));
        return GCHandle.ToIntPtr(references[^1]);
    }

    protected override bool ReleaseHandle() {
        if (handle != IntPtr.Zero && C.bide_vm_free(ref handle) != 0) return false;
        foreach (GCHandle reference in references) reference.Free();
        return true;
    }
}
