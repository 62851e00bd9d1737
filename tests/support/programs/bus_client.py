"""Calls that go beyond the keyring entries of the service `toy`. It prints how each was taken."""

from jeepney import DBusAddress, HeaderFields, new_method_call
from jeepney.io.blocking import open_dbus_connection

TOP, SECRET = "/org/freedesktop/secrets", "org.freedesktop.Secret"
MAIL = f"{TOP}/collection/login/1"
bus = open_dbus_connection()


def call(path, interface, member, signature=None, body=(), name="org.freedesktop.secrets"):
    return bus.send_and_get_reply(new_method_call(DBusAddress(path, name, interface), member, signature, body))


session = call(TOP, f"{SECRET}.Service", "OpenSession", "sv", ("plain", ("s", ""))).body[1]
call(TOP, f"{SECRET}.Service", "Unlock", "ao", ([MAIL],))  # Its reply names the item, as a search's would.
for reply in (
    call(TOP, f"{SECRET}.Service", "SearchItems", "a{ss}", ({},)),
    call(TOP, f"{SECRET}.Service", "SearchItems", "a{ss}", ({"service": "mail"},)),
    call(TOP, f"{SECRET}.Service", "GetSecrets", "aoo", ([MAIL], session)),
    call(MAIL, f"{SECRET}.Item", "GetSecret", "o", (session,)),
    call(MAIL, "org.freedesktop.DBus.Properties", "GetAll", "s", (f"{SECRET}.Item",)),
    call(TOP, f"{SECRET}.Service", "Lock", "ao", ([],)),
    call("/org/freedesktop/DBus", "org.freedesktop.DBus", "ListNames", name="org.freedesktop.DBus"),
):
    print(reply.header.fields.get(HeaderFields.error_name, "answered").rpartition(".")[2])
