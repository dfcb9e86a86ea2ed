/**
 * Stand-ins for Oracle's Jolt client, written from its documented signatures, and a loopback server for them. The wire
 * protocol is their own. Where the documentation is silent they do what is worst for a pool.
 */
package bea.jolt;
