package guard

import (
	"net/url"
	"strings"
	"testing"
)

func TestIsInternalHost(t *testing.T) {
	for want, hosts := range map[bool]string{
		true: `127.0.0.1 127.9.9.9:80 10.0.0.7 172.16.0.1 172.31.255.255 192.168.1.1 169.254.0.7 0.0.0.0 0.1.2.3 224.0.0.1 255.255.255.255
			100.64.0.0 100.127.255.255 192.0.0.8 198.18.0.1 198.19.255.255 240.0.0.1
			[::1] [::] [fe80::1%eth0] [fec0::1%eth0] [fc00::1] [ff02::1] [::ffff:10.0.0.7] [::ffff:100.64.0.1] [64:ff9b::7f00:1] [64:ff9b:1::1]
			localhost LOCALHOST.:80 app.localhost 127.1 2130706433 0x7F.1 0177.0.0.1 10.1.65535 0 127.0.0.1. １２７。０。０。１ ｌocalhost`,
		false: `203.0.113.7 100.63.255.255 100.128.0.0 172.32.0.1 192.0.1.1 198.17.255.255 198.20.0.0 223.255.255.255
			[2001:db8::1] [::ffff:203.0.113.7] [64:ff9b::cb00:7107]
			a.test localhost.test mylocalhost 10.test 10.0.0.7.test 10.0.0.256 10.0.0.0.7 3405803783`,
	} {
		for host := range strings.FieldsSeq(hosts) {
			if IsInternalHost(&url.URL{Host: host}) != want {
				t.Errorf("%s: want %v", host, want)
			}
		}
	}
}
