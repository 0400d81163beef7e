#include "rights.h"

#include <aclapi.h>
#include <sddl.h>

#include "base/os.h"

SECURITY_DESCRIPTOR *rights_of(const char *path) {
    wchar_t *wide = wide_path(path);
    DWORD bytes = 0;
    if (wide) GetFileSecurityW(wide, DACL_SECURITY_INFORMATION, NULL, 0, &bytes);
    SECURITY_DESCRIPTOR *rights = bytes ? mem_zeroed(bytes, 1) : NULL;
    if (rights && !GetFileSecurityW(wide, DACL_SECURITY_INFORMATION, rights, bytes, &bytes))
        mem_free(rights), rights = NULL;
    mem_free(wide);
    return rights;
}

typedef struct user {
    TOKEN_USER token;
    char sid[SECURITY_MAX_SID_SIZE];
} user;

static bool find_user(user *own) {
    HANDLE token;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) return false;
    bool is_found = GetTokenInformation(token, TokenUser, own, sizeof *own, &(DWORD){0});
    CloseHandle(token);
    return is_found;
}

bool make_private_folder(const wchar_t *path) {
    user own;
    char *sid = NULL, rights[512];
    SECURITY_ATTRIBUTES security = {.nLength = sizeof security};
    if (!with_errno(find_user(&own) && ConvertSidToStringSidA(own.token.User.Sid, &sid))) return false;
    os_format(rights, sizeof rights, "D:P(A;OICI;FA;;;%s)(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)", sid);
    LocalFree(sid);
    bool is_made = with_errno(ConvertStringSecurityDescriptorToSecurityDescriptorA(
                                  rights, SDDL_REVISION_1, &security.lpSecurityDescriptor, NULL) &&
                              CreateDirectoryW(path, &security));
    LocalFree(security.lpSecurityDescriptor);
    return is_made;
}

static bool is_trusted(PSID sid, const user *own) {
    return EqualSid(sid, own->token.User.Sid) || IsWellKnownSid(sid, WinLocalSystemSid) ||
           IsWellKnownSid(sid, WinBuiltinAdministratorsSid) || IsWellKnownSid(sid, WinCreatorOwnerSid) ||
           IsWellKnownSid(sid, WinCreatorOwnerRightsSid);
}

/* Entries that files only inherit count too. */
static bool keeps_others_out(ACL *list, const user *own) {
    const DWORD writes =
        GENERIC_ALL | GENERIC_WRITE | FILE_WRITE_DATA | FILE_APPEND_DATA | FILE_DELETE_CHILD | WRITE_DAC | WRITE_OWNER;
    for (DWORD i = 0; i < list->AceCount; i++) {
        ACCESS_ALLOWED_ACE *entry;
        if (!GetAce(list, i, (void **)&entry)) return false;
        if (entry->Header.AceType == ACCESS_DENIED_ACE_TYPE || !(entry->Mask & writes)) continue;
        if (entry->Header.AceType != ACCESS_ALLOWED_ACE_TYPE || !is_trusted(&entry->SidStart, own)) return false;
    }
    return true;
}

bool is_private_folder(const wchar_t *path) {
    user own;
    PSID owner;
    ACL *list;
    PSECURITY_DESCRIPTOR security;
    if (!find_user(&own) ||
        GetNamedSecurityInfoW(path, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner,
                              NULL, &list, NULL, &security))
        return false;
    bool is_private = owner && is_trusted(owner, &own) && list && keeps_others_out(list, &own);
    LocalFree(security);
    return is_private;
}
