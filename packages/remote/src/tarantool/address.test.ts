import { parseAddress } from './address';

const HOST = { host: 'db1', port: 3301 };

test.each([
  ['3301', { target: { host: 'localhost', port: 3301 } }],
  ['[::1]:3301', { target: { host: '::1', port: 3301 } }],
  ['tcp://db1:3301', { target: HOST, label: 'db1:3301' }],
  ['tcp://ops:se@cret@db1:3301/', { target: HOST, user: 'ops', password: 'se@cret' }],
  ['ops:what?a=b@db1:3301', { target: HOST, password: 'what?a=b' }],
  ['ops@db1:3301?transport=plain', { target: HOST, user: 'ops', label: 'db1:3301' }],
  ['unix:///run/app.sock', { target: { path: '/run/app.sock' } }],
  ['unix://./a@b.sock', { target: { path: './a@b.sock' }, user: undefined }],
  ['unix://ops:secret@/run/app.sock', { target: { path: '/run/app.sock' }, user: 'ops' }],
  ['ops:secret@unix/:./app.sock?transport=plain', { target: { path: './app.sock' }, user: 'ops' }],
  ['app.control', { target: { path: 'app.control' } }],
])('%s', (address, parsed) => {
  expect(parseAddress(address)).toMatchObject(parsed);
  expect(parseAddress(address).label).not.toContain('cret');
});

test.each([
  ['ops:secret@db1:3301?transport=ssl&ssl_ca_file=/etc/ca.pem', /transport=ssl/],
  ['db1:3301?ssl_ca_file=/etc/ca.pem&transport=ssl', /transport=ssl/],
  ['ops:secret@db1:3301?auth_type=pap-sha256', /pap-sha256/],
  ['tcp://db1', /an address is/],
  ['ops:secret', /an address is/],
])('%s is refused, without its password', (address, message) => {
  expect(() => parseAddress(address)).toThrow(message);
  expect(() => parseAddress(address)).not.toThrow(/secret/);
});
