/* Threads outlive FreeLibrary(), and cannot be joined under the loader's lock. So the DLL stays loaded. */
#include <windows.h>

__attribute__((constructor)) static void pin(void) {
    static const wchar_t within = 0;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, &within, &(HMODULE){0});
}
