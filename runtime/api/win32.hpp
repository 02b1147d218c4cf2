// The Windows API, without the macros that would break the files that follow in a unity build.
#pragma once

#if defined(_WIN32)

#ifndef NOMINMAX
#define NOMINMAX
#endif
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>
#undef near
#undef far
#undef NEAR
#undef FAR
#define NEAR
#define FAR

#include <memory>
#include <string>
#include <string_view>

namespace bide::win32 {

struct Closer {
    void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, Closer>;

/// Opens a file or a folder, and keeps nobody else from it. Null on a failure.
Handle open(const std::wstring& path, DWORD access, DWORD disposition = OPEN_EXISTING);
/// Hands it over to the C library. Gives -1 for a null one, with the last error in `errno`.
int descriptor_for(Handle file);

// In both, what does not decode becomes U+FFFD.
std::wstring wide(std::string_view text);
std::string narrow(std::wstring_view text);

}  // namespace bide::win32

#endif
