# shellcheck shell=bash disable=SC2154
./Configure "${options[@]}" --prefix="$HOLDFAST_SYSROOT" --libdir=lib \
  no-{shared,tests,module,dso,engine,legacy,async,autoload-config,ui-console,comp,dtls,psk,srp,srtp,nextprotoneg} \
  no-{cmp,cms,ct,ts,ocsp,dsa,ec2m,sm2,sm3,sm4,aria,camellia,seed,bf,cast,idea,rc2,rc4} \
  no-{md4,mdc2,rmd160,whirlpool,blake2,siphash,siv,ocb,scrypt,cmac} -O2
make build_libs
make install_dev
notice LICENSE.txt
